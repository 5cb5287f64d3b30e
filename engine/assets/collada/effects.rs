//! Converts the effects of COLLADA's common profile to materials.

use super::library::Library;
use crate::assets::{
    Color, Wrap,
    codec::quoted,
    import::{Map, ModelBuilder, Outcome, Surface, roughness_of_shininess, srgb_color, words::Words, xml::Element},
};
use glam::{DVec3, DVec4, Vec4Swizzles};
use percent_encoding::percent_decode_str;

/// The weights with which COLLADA turns a transparent colour into one number.
const LUMINANCE: DVec3 = DVec3::new(0.212_671, 0.715_160, 0.072_169);

pub fn read(effect: Element, library: &Library, builder: &mut ModelBuilder) -> Outcome<Surface> {
    let mut surface = Surface::new("");
    let technique = effect.child("profile_COMMON").and_then(|profile| profile.child("technique"));
    let is_shader = |child: &Element| matches!(child.name(), "constant" | "lambert" | "phong" | "blinn");
    let Some(shader) = technique.and_then(|technique| technique.children().find(is_shader)) else {
        builder.warnings.add("effects without a common profile are drawn white");
        return Ok(surface);
    };
    let effect = Effect { whole: effect, shader, parameters: Library::of(effect), library };
    surface.albedo = effect.map(shader.child("diffuse"), builder);
    surface.emission = effect.map(shader.child("emission"), builder);
    surface.specular = effect.map(shader.child("specular"), builder);
    surface.opacity = effect.map(shader.child("transparent"), builder);
    surface.bump = effect.map(effect.whole.descendants().find(|extra| extra.name() == "bump"), builder);

    let material = &mut surface.material;
    let decode = |color: DVec4| srgb_color(color.xyz().into());
    let emission = effect.color("emission")?.map(decode).or(surface.emission.as_ref().map(|_| Color::WHITE));
    if shader.name() == "constant" {
        material.unlit = true;
        material.albedo = emission.unwrap_or(Color::WHITE);
        surface.albedo = surface.emission.take().or(surface.albedo);
    } else {
        material.albedo = effect.color("diffuse")?.map_or(Color::WHITE, decode);
        material.emissive = emission.unwrap_or(Color::BLACK);
    }
    let shines =
        surface.specular.is_some() || effect.color("specular")?.is_some_and(|color| color.xyz() != DVec3::ZERO);
    material.roughness = effect.number("shininess")?.filter(|_| shines).map_or(1.0, roughness_of_shininess);
    surface.set_alpha(effect.alpha()?);
    Ok(surface)
}

struct Effect<'a> {
    whole: Element<'a>,
    shader: Element<'a>,
    parameters: Library<'a>,
    library: &'a Library<'a>,
}

impl<'a> Effect<'a> {
    /// The element that holds a value of the shader, there or in a parameter.
    fn value(&self, name: &'static str, kinds: &[&str]) -> Option<Element<'a>> {
        let holder = self.shader.child(name)?;
        let parameter =
            holder.child("param").and_then(|param| self.parameters.find(param.attribute("ref")?, "newparam"));
        parameter.unwrap_or(holder).children().find(|child| kinds.contains(&child.name()))
    }

    fn color(&self, name: &'static str) -> Outcome<Option<DVec4>> {
        let Some(color) = self.value(name, &["color", "float4", "float3"]) else { return Ok(None) };
        let mut words = Words(color.text().as_bytes());
        let rgb = DVec3::from(words.finite_numbers().map_err(|reason| color.mistake(reason))?);
        Ok(Some(rgb.extend(words.optional_number().unwrap_or(1.0))))
    }

    fn number(&self, name: &'static str) -> Outcome<Option<f64>> {
        Ok(self.value(name, &["float"]).map(Element::numbers).transpose()?.map(|[number]| number))
    }

    fn alpha(&self) -> Outcome<f64> {
        let factor = self.number("transparency")?.unwrap_or(1.0);
        let color = self.color("transparent")?.unwrap_or(DVec4::ONE);
        let alpha = match self.shader.child("transparent").and_then(|transparent| transparent.attribute("opaque")) {
            Some("RGB_ZERO") => 1.0 - color.xyz().dot(LUMINANCE) * factor,
            Some("RGB_ONE") => color.xyz().dot(LUMINANCE) * factor,
            Some("A_ZERO") => 1.0 - color.w * factor,
            _ => color.w * factor,
        };
        // Several exporters have the sense reversed, and nobody exports a surface that cannot be seen at all.
        let alpha = if alpha < 1e-3 { 1.0 } else { alpha };
        Ok(if alpha > 1.0 - 1e-3 { 1.0 } else { alpha })
    }

    /// A texture names a sampler, which names a surface, which names an image. Files leave out any of the steps.
    fn map(&self, holder: Option<Element>, builder: &mut ModelBuilder) -> Option<Map> {
        let name = holder?.child("texture")?.attribute("texture")?;
        let parameter = |name, kind| self.parameters.find(name, "newparam")?.child(kind);
        let sampler = parameter(name, "sampler2D");
        let source = sampler.and_then(|sampler| match sampler.child("instance_image") {
            Some(instance) => instance.attribute("url"),
            None => sampler.child("source").map(Element::text),
        });
        let source = source.unwrap_or(name);
        let image = parameter(source, "surface").and_then(|it| it.child("init_from")).map_or(source, Element::text);
        let file = self.library.find(image, "image").and_then(|image| image.child("init_from"));
        let uri = file.map(|file| file.child("ref").unwrap_or(file).text()).filter(|uri| !uri.is_empty());
        let Some(uri) = uri else {
            builder.warnings.add(&format!("the texture {} is left out: it names no image file", quoted(name)));
            return None;
        };
        let mut map =
            builder.find_map(&percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri)).decode_utf8_lossy());
        let wrap = |name| match sampler.and_then(|sampler| sampler.child(name)).map(Element::text) {
            Some("CLAMP" | "BORDER") => Wrap::Clamp,
            Some("MIRROR") => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        map.sampler = map.sampler.with_wrap_u(wrap("wrap_s")).with_wrap_v(wrap("wrap_t"));
        Some(map)
    }
}
