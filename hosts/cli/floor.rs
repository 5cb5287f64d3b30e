//! The floor that `--shadow-catcher` adds, and the room that any shadow catcher needs.

use farview::{Bounds, Entity, Material, Mesh, MeshRenderer, Name, Transform, World, glam::DVec3};

/// `origin` is where `root` is.
pub fn add_shadow_catcher(world: &mut World, root: Entity, origin: DVec3, bounds: Bounds) -> farview::Result<Entity> {
    let size = bounds.size().length();
    // The gap keeps it behind a floor of the scene's own.
    let middle = bounds.center().with_y(bounds.min.y - 1e-4 * size);
    let place = Transform::from_translation(middle - origin).with_scale(DVec3::splat(16.0 * size));
    let floor = MeshRenderer::with_material(Mesh::plane(1.0), Material::shadow_catcher());
    world.spawn_child(root, (Name::new("shadow catcher"), place, floor))
}

pub fn catches_shadows(renderer: &MeshRenderer) -> bool {
    renderer.material.get().shadow_catcher
}

/// Where shadows may be seen. A scene's own bounds leave its catchers out, so that the product fills the picture.
pub fn shadow_bounds(world: &World, bounds: Bounds) -> Bounds {
    if !world.query::<&MeshRenderer>().iter().any(catches_shadows) {
        return bounds;
    }
    let margin = DVec3::new(3.0, 0.0, 3.0) * bounds.size().y;
    Bounds::between(bounds.min - margin, bounds.max + margin)
}
