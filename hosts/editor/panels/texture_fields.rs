//! The rows of one texture slot: its file, its sampler and how it lies on the mesh.

use super::{
    each::{Each, field},
    fields::{self, choice, row},
    number::Number,
    rows::{Rows, rows},
};
use crate::editor::files::TextureSlot;
use egui::{CollapsingHeader, Context, Id, RichText, Ui};
use farview::{
    Filter, MaterialTexture, Sampler, Wrap,
    glam::{Affine2, Mat2, Vec2},
};

const WRAPS: [(Wrap, &str); 3] = [(Wrap::Repeat, "Repeat"), (Wrap::Mirror, "Mirror"), (Wrap::Clamp, "Clamp")];
const FILTERS: [(Filter, &str); 2] = [(Filter::Linear, "Linear"), (Filter::Nearest, "Nearest")];
const MIPMAPS: [(Option<Filter>, &str); 3] =
    [(Some(Filter::Linear), "Linear"), (Some(Filter::Nearest), "Nearest"), (None, "None")];

/// A [`TextureSlot`], from the colour space in which its files are read and its path in a material.
macro_rules! slot {
    ($color_space:ident, $extension:ident.$field:ident) => {
        slot!($color_space => |material| Some(&mut material.$extension.as_mut()?.$field))
    };
    ($color_space:ident, $field:ident) => {
        slot!($color_space => |material| Some(&mut material.$field))
    };
    ($color_space:ident => $of:expr) => {
        $crate::editor::files::TextureSlot::of_field($of, farview::ColorSpace::$color_space)
    };
}

pub(super) use slot;

rows!(MaterialTexture, |ui, it| {
    uv_set => row(ui, "    UV set", |ui| choice(ui, it, &[(0, "First"), (1, "Second")])),
    transform => transform(ui, it),
    sampler => Sampler::show(ui, it),
});

rows!(Sampler, |ui, it| {
    wrap_u => row(ui, "    Wrap U", |ui| choice(ui, it, &WRAPS)),
    wrap_v => row(ui, "    Wrap V", |ui| choice(ui, it, &WRAPS)),
    mag_filter => row(ui, "    Magnified", |ui| choice(ui, it, &FILTERS)),
    min_filter => row(ui, "    Minified", |ui| choice(ui, it, &FILTERS)),
    mipmap_filter => row(ui, "    Mipmaps", |ui| choice(ui, it, &MIPMAPS)),
});

/// The slot's file, and a fold with its other fields if all the materials have a texture there.
pub fn texture(ui: &mut Ui, label: &str, mut textures: Each<Option<MaterialTexture>>, slot: TextureSlot) {
    if fields::file(ui, label, &mut textures, |used| &used.texture, "In the model") {
        ui.data_mut(|data| data.insert_temp(Id::new("wanted slot"), Some(slot)));
    }
    if let Some(textures) = textures.inner() {
        let fold = CollapsingHeader::new(RichText::new("UVs and sampler").weak());
        fold.show_unindented(ui, |ui| MaterialTexture::show(ui, textures));
    }
}

/// The slot for which the user has just asked to choose a file.
pub fn take_wanted_slot(ctx: &Context) -> Option<TextureSlot> {
    ctx.data_mut(|data| data.remove_temp(Id::new("wanted slot"))).flatten()
}

fn transform(ui: &mut Ui, mut transforms: Each<Affine2>) {
    let id = ui.id().with("typed");
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let edit = |mut it: Each<UvTransform>| {
        Number::new(0.01).within(-1e6..=1e6).unit("×").vector_row(ui, "    Repeats", 2, field!(it.repeats));
        Number::new(0.5).unit("°").row(ui, "    Turn", field!(it.degrees));
        Number::new(0.005).within(-1e6..=1e6).row(ui, "    Shear", field!(it.shear));
    };
    field!(transforms.matrix2).edit_as_typed(&mut typed, UvTransform::of, edit, UvTransform::to_matrix);
    ui.data_mut(|data| data.insert_temp(id, typed));
    Number::new(0.005).within(-1e6..=1e6).vector_row(ui, "    Offset", 2, field!(transforms.translation));
}

/// The QR decomposition of a texture's axes. The angle is that of `KHR_texture_transform`.
#[derive(Clone, Copy, PartialEq)]
struct UvTransform {
    repeats: Vec2,
    degrees: f32,
    shear: f32,
}

impl UvTransform {
    fn of(axes: Mat2) -> Self {
        // A mirror image is shown as a negative number of repeats, in whichever axis needs the smaller turn.
        let is_mirrored_in_u = axes.determinant() < 0.0 && axes.x_axis.x < 0.0;
        let u = (if is_mirrored_in_u { -axes.x_axis } else { axes.x_axis }).normalize_or(Vec2::X);
        let repeats = Vec2::new(u.dot(axes.x_axis), u.perp_dot(axes.y_axis));
        let shear = if repeats.y == 0.0 { 0.0 } else { u.dot(axes.y_axis) / repeats.y };
        // Without rounding, the errors of f32 would show as digits, and make equal values look mixed.
        let to_decimals = |number: f32| (number * 1e4).round() / 1e4 + 0.0;
        let to_digits = |number: f32| format!("{number:.5e}").parse().unwrap_or(number);
        Self {
            repeats: repeats.map(to_digits),
            degrees: to_decimals(-u.to_angle().to_degrees()),
            shear: to_decimals(shear),
        }
    }

    fn to_matrix(self) -> Mat2 {
        let shear = Mat2::from_cols(Vec2::X, Vec2::new(self.shear, 1.0));
        Mat2::from_angle(-self.degrees.to_radians()) * shear * Mat2::from_diagonal(self.repeats)
    }
}
