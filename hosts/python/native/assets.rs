//! Meshes and materials from arrays.

use crate::{
    errors::Result,
    process,
    shaders::{Shader, Texels},
};
use bytemuck::pod_collect_to_vec;
use farview::{AlphaMode, Color, ColorSpace, MaterialHandle, MaterialTexture, MeshHandle, PrimitiveShape, Texture};
use pyo3::prelude::*;

#[pyclass(frozen, module = "farview._native")]
pub struct Mesh(pub MeshHandle);

#[pymethods]
impl Mesh {
    /// The indices are `u32`, and all the rest `f32`.
    #[new]
    fn new(
        positions: &[u8],
        indices: &[u8],
        normals: Option<&[u8]>,
        uvs: Option<&[u8]>,
        colors: Option<&[u8]>,
    ) -> Result<Self> {
        process::claim()?;
        let mut mesh = farview::Mesh::from_positions(pod_collect_to_vec(positions), pod_collect_to_vec(indices))?;
        if let Some(normals) = normals {
            mesh = mesh.with_normals(pod_collect_to_vec(normals))?;
        }
        if let Some(uvs) = uvs {
            mesh = mesh.with_uvs(pod_collect_to_vec(uvs))?;
        }
        if let Some(colors) = colors {
            mesh = mesh.with_colors(pod_collect_to_vec(colors))?;
        }
        Ok(Self(mesh.into()))
    }

    #[staticmethod]
    fn box_() -> Self {
        Self(PrimitiveShape::Cube.mesh().clone())
    }

    #[staticmethod]
    fn sphere() -> Self {
        Self(PrimitiveShape::Sphere.mesh().clone())
    }

    #[staticmethod]
    fn plane() -> Self {
        Self(PrimitiveShape::Plane.mesh().clone())
    }
}

#[pyclass(frozen, module = "farview._native")]
pub struct Material(pub MaterialHandle);

#[pymethods]
impl Material {
    #[new]
    fn new(
        color: [f32; 4],
        surface: [f32; 2],
        emission: [f32; 3],
        texture: Option<Texels>,
        double_sided: bool,
        unlit: bool,
        shader: Option<&Shader>,
    ) -> Result<Self> {
        let mut material = farview::Material::diffuse(Color::rgba(color[0], color[1], color[2], color[3]));
        [material.roughness, material.metallic] = surface;
        material.emissive_intensity = emission.into_iter().fold(0.0, f32::max);
        let [r, g, b] = emission.map(|nits| nits / material.emissive_intensity.max(f32::MIN_POSITIVE));
        material.emissive = Color::rgb(r, g, b);
        material.double_sided = double_sided;
        material.unlit = unlit;
        material.shader = shader.map(|shader| shader.0.clone());
        if let Some((width, height, bytes)) = texture {
            if bytes.as_chunks::<4>().0.iter().any(|texel| texel[3] < u8::MAX) {
                material.alpha_mode = AlphaMode::Blend;
            }
            material.albedo_texture =
                Some(MaterialTexture::new(Texture::from_rgba8(width, height, bytes, ColorSpace::Srgb)?));
        }
        if color[3] < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        Ok(Self(material.into()))
    }

    #[staticmethod]
    fn shadow_catcher() -> Self {
        Self(farview::Material::shadow_catcher().into())
    }
}
