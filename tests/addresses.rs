//! Shaders that were rewritten to reach buffers by address, against the same ones with descriptors.

use crate::support::*;
use farview::prelude::*;

#[test]
fn addresses_and_descriptors_give_the_same_outputs() {
    let [by_address, by_descriptor] = [true, false].map(|addresses| {
        let mut gpu = Gpu::with(|options| options.test_limits.addresses = addresses);
        gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), Material::diffuse(GREY));
        gpu.world.add(Transform::from_xyz(0.0, 0.5, 0.0), Mesh::uv_sphere(0.5, 16, 8), Material::metal(GREY, 0.5));
        gpu.world.add_sun(direction(50.0, 30.0));
        let view = gpu.lone_view(48, yard_pose());
        (gpu.color(view), gpu.radiance(view))
    });
    assert_detailed(&by_descriptor.0);
    assert_same(&by_address.0, &by_descriptor.0, "colours");
    assert_same(&by_address.1, &by_descriptor.1, "radiance");
}
