//! On a device with little memory, farview takes less, evicts what it does not draw, and only then fails.

use crate::support::*;
use farview::{ColorSpace, Error, MaterialHandle, MaterialTexture, Rect, ShadowSettings, Texture, prelude::*};

const MIB: u64 = 1 << 20;

fn with_memory(mebibytes: u64) -> Gpu {
    Gpu::with(|options| {
        options.test_limits.memory_bytes = Some(mebibytes * MIB);
        options.test_limits.mappable_bytes = Some(4 * MIB);
    })
}

/// It takes 21 MiB with its mipmaps.
fn large_screen(red: u8) -> MaterialHandle {
    let texels = [red, 0, 0, 255].repeat(2048 * 2048);
    screen(MaterialTexture::new(Texture::from_rgba8(2048, 2048, texels, ColorSpace::Srgb).unwrap())).into()
}

#[test]
fn views_that_would_not_fit_at_once_are_drawn_a_few_at_a_time() {
    let [(roomy, roomy_bytes), (tight, tight_bytes)] = [4096, 96].map(|mebibytes| {
        let mut gpu = with_memory(mebibytes);
        let yard = gpu.world.add_yard(Transform::IDENTITY);
        let target = gpu.add_target(16 * 32, 32);
        for index in 0..16 {
            let view = gpu.add_view(target, Rect::new(index * 32, 0, 32, 32), yard.camera);
            gpu.view(view).settings.shadows = Some(ShadowSettings::new(2, 2048, 24.0));
        }
        (gpu.picture(target), gpu.renderer.statistics().gpu_bytes)
    });
    assert!(roomy_bytes > 96 * MIB && tight_bytes <= 96 * MIB, "{roomy_bytes} and {tight_bytes} bytes");
    assert_detailed(&roomy);
    assert_same(&tight, &roomy, "with little memory");
}

#[test]
fn assets_that_are_no_longer_drawn_make_room_and_come_back() {
    let mut gpu = with_memory(96);
    let screens = [40, 80, 120, 160, 200, 240].map(|red| (red, large_screen(red)));
    let shown = gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, Material::default());
    let view = gpu.lone_view(8, overhead(0.5));
    unexposed(&mut gpu.view(view).settings);
    for (red, material) in screens.iter().chain(&screens[..1]) {
        gpu.world.get_mut::<MeshRenderer>(shown).unwrap().material = material.clone();
        assert!(steps_between(gpu.color(view).middle(), [*red, 0, 0, 255]) <= 1, "{red}");
    }
}

#[test]
fn a_scene_that_cannot_fit_gets_an_error_that_names_the_need_and_the_renderer_goes_on() {
    let mut gpu = with_memory(96);
    let planes =
        [1, 2, 3, 4, 5, 255].map(|red| gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, large_screen(red)));
    let view = gpu.lone_view(8, overhead(0.5));
    unexposed(&mut gpu.view(view).settings);
    let error = gpu.run_frame(Frame::complete(0.0)).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error, Error::OutOfMemory(_)), "{message}");
    assert!(["texture", "needs 22 MiB", "96 MiB"].iter().all(|part| message.contains(part)), "{message}");

    planes[..5].iter().for_each(|&plane| gpu.world.despawn(plane).unwrap());
    assert_eq!(gpu.color(view).middle(), RED);
}
