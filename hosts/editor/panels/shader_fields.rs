//! The rows of a material's surface shader, which follow from the parameters that its code declares.

use super::{
    each::{Each, field, variant},
    fields::{self, flag},
    number::Number,
    texture_fields::texture,
};
use crate::editor::{document::Components, files::TextureSlot};
use egui::{Context, Id, Ui};
use farview::{ColorSpace, MaterialShader, MaterialTexture, ObjectValue, ShaderValue};

/// The shader's file, and its parameters if all the materials have that file.
pub fn shader(ui: &mut Ui, mut shaders: Each<Option<MaterialShader>>) {
    if fields::file(ui, "Shader", &mut shaders, |shader| &shader.code, "In the program") {
        ui.data_mut(|data| data.insert_temp(Id::new("wanted shader"), true));
    }
    let shaders =
        shaders.inner().filter(|shaders| shaders.common(|it| it.code.path().map(ToOwned::to_owned)).is_some());
    let Some(mut shaders) = shaders else { return };
    let code = shaders.active().code.get();
    for parameter in code.parameters() {
        shaders.edit_as(
            |shader| parameter.value_in(&shader.parameters),
            |values| value(ui, &format!("    {}", parameter.name), values),
            |shader, value| _ = shader.parameters.insert(parameter.name.clone(), value),
        );
    }
    code.textures().iter().for_each(|name| _ = ui.push_id(name, |ui| sampler(ui, name, &mut shaders)));
}

/// Whether the user has just asked to choose a shader's file.
pub fn take_shader_request(ctx: &Context) -> bool {
    ctx.data_mut(|data| data.remove_temp(Id::new("wanted shader"))).unwrap_or(false)
}

/// It is shown for meshes that have a shader to read it.
pub fn object_value(ui: &mut Ui, all: &mut Each<Components>) {
    if all.iter().all(|it| it.mesh.as_ref().is_some_and(|mesh| mesh.material.get().shader.is_some())) {
        fields::section(ui, "For the shader", false);
        field!(all.value).edit_as(
            |value| value.unwrap_or_default().0,
            |values| Number::new(0.005).vector_row(ui, "Value", 4, values),
            |value, numbers| *value = Some(ObjectValue(numbers)),
        );
    }
}

fn value(ui: &mut Ui, label: &str, mut values: Each<ShaderValue>) {
    let number = Number::new(0.01);
    if let Some(values) = variant!(values, ShaderValue::Bool(it) => it) {
        flag(ui, label, values);
    } else if let Some(values) = variant!(values, ShaderValue::Int(it) => it) {
        Number::new(0.1).row(ui, label, values);
    } else if let Some(values) = variant!(values, ShaderValue::Float(it) => it) {
        number.row(ui, label, values);
    } else if let Some(values) = variant!(values, ShaderValue::Vec2(it) => it) {
        number.vector_row(ui, label, 2, values);
    } else if let Some(values) = variant!(values, ShaderValue::Vec3(it) => it) {
        number.vector_row(ui, label, 3, values);
    } else if let Some(values) = variant!(values, ShaderValue::Vec4(it) => it) {
        number.vector_row(ui, label, 4, values);
    }
}

/// The code does not say whether a texture holds colours or other data, so there is a slot for each until one is filled.
fn sampler(ui: &mut Ui, name: &str, shaders: &mut Each<MaterialShader>) {
    for (color_space, label) in
        [(ColorSpace::Srgb, format!("    {name}")), (ColorSpace::Linear, format!("    {name}, linear"))]
    {
        let own = |shader: &MaterialShader| -> Option<MaterialTexture> {
            (if color_space == ColorSpace::Srgb { &shader.textures } else { &shader.linear_textures })
                .get(name)
                .cloned()
        };
        if shaders.iter().all(|shader| own(shader).is_none() && shader.texture(name).is_some()) {
            continue;
        }
        let slot = TextureSlot::of_shader(name, color_space);
        shaders.edit_as(
            own,
            |textures| texture(ui, &label, textures, slot),
            |shader, used| {
                let textures =
                    if color_space == ColorSpace::Srgb { &mut shader.textures } else { &mut shader.linear_textures };
                match used {
                    Some(used) => textures.insert(name.into(), used),
                    None => textures.remove(name),
                };
            },
        );
    }
}
