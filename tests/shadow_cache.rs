//! Realtime frames keep shadow maps and draw only what has changed. A complete frame draws them afresh, so it is the answer.

use crate::support::*;
use farview::{AlphaMode, MaterialHandle, MorphTarget, MorphWeights, Rasterizer, RenderViewId, prelude::*};

struct Town {
    gpu: Gpu,
    /// It draws the same world, in complete frames only.
    fresh: Gpu,
    views: [RenderViewId; 2],
    camera: Entity,
    blocks: Vec<Entity>,
}

impl Town {
    /// Blocks on a floor. With `has_glass`, a third of them are blended.
    fn new(rasterizer: Rasterizer, has_glass: bool) -> Self {
        let [mut gpu, mut fresh] = [(); 2].map(|()| Gpu::with(|options| options.rasterizer = rasterizer));
        gpu.world.add(Transform::IDENTITY, Mesh::plane(60.0), Material::diffuse(GREY));
        gpu.world.add_sun(direction(35.0, 25.0));
        let solid = MaterialHandle::from(Material::default());
        let glass = Material::diffuse(Color::rgba(0.2, 0.4, 0.9, 0.5)).with_alpha_mode(AlphaMode::Blend).into();
        let add_block = |index: u32| {
            let at = Transform::from_xyz(f64::from(index % 12) * 2.9 - 16.0, 0.6, f64::from(index / 12) * 3.1 - 17.0);
            let material = if has_glass && index.is_multiple_of(3) { &glass } else { &solid };
            gpu.world.add(at, PrimitiveShape::Cube, material.clone())
        };
        let blocks = (0..144).map(add_block).collect();
        let camera = gpu.world.spawn((from(0.3, 4.0, 6.0), Camera::default()));
        let views = [gpu.lone_view(96, camera), fresh.lone_view(96, camera)];
        let mut town = Self { gpu, fresh, views, camera, blocks };
        town.gpu.frame();
        town.check("the first frame");
        town.check("the second frame");
        town
    }

    /// Draws a realtime frame and compares it. Returns how many texels of shadow maps it drew.
    #[track_caller]
    fn check(&mut self, what: &str) -> u64 {
        let before = self.gpu.renderer.statistics().shadow_texels;
        let picture = self.gpu.color_at(self.views[0], 0.0);
        let snapshot = self.gpu.world.snapshot();
        let ticket = self.fresh.renderer.read_color(self.views[1]).unwrap();
        self.fresh.run_frame_with(&snapshot, Frame::complete(0.0)).unwrap();
        assert_detailed(&picture);
        assert_alike(&picture, &ticket.wait().unwrap(), what);
        self.gpu.renderer.statistics().shadow_texels - before
    }

    /// The texels of all the maps, which a complete frame draws.
    fn whole_maps(&mut self) -> u64 {
        self.gpu.world.get_mut::<Transform>(self.camera).unwrap().translation.x += 1e-3;
        let before = self.fresh.renderer.statistics().shadow_texels;
        self.check("a tiny step");
        self.fresh.renderer.statistics().shadow_texels - before
    }
}

#[test]
fn cascades_scroll_with_the_camera_and_only_their_new_edges_are_drawn() {
    for (rasterizer, has_glass) in [(Rasterizer::Compute, true), (Rasterizer::Hardware, false)] {
        let mut town = Town::new(rasterizer, has_glass);
        assert_eq!(town.check("a still frame"), 0);
        let whole = town.whole_maps();
        let mut drawn = 0;
        for step in 0..40 {
            let camera = town.gpu.world.get_mut::<Transform>(town.camera).unwrap();
            camera.translation += DVec3::new(0.08, 0.01, if step < 25 { -0.15 } else { 0.2 });
            camera.rotation = DQuat::from_rotation_y(0.02) * camera.rotation;
            drawn += town.check(&format!("step {step} by {rasterizer:?}"));
        }
        assert!(drawn > 0 && drawn < whole * 40 / 4, "{drawn} texels in 40 frames, with maps of {whole}");

        *town.gpu.world.get_mut::<Transform>(town.camera).unwrap() = from(-14.0, 3.0, 9.0);
        town.check("a jump");
    }
}

#[test]
fn only_the_shadows_of_casters_that_changed_are_drawn_again() {
    let mut town = Town::new(Rasterizer::Compute, true);
    let whole = town.whole_maps();
    let check_partial = |town: &mut Town, what: &str| {
        let drawn = town.check(what);
        assert!(drawn > 0 && drawn < whole / 2, "{what}: {drawn} texels, with maps of {whole}");
    };
    // These two are in the middle of the view, and the second is blended.
    let [solid, blended] = [town.blocks[77], town.blocks[78]];
    for block in [solid, blended] {
        town.gpu.world.get_mut::<Transform>(block).unwrap().translation.z -= 0.9;
        check_partial(&mut town, "a move");
    }
    town.gpu.world.despawn(solid).unwrap();
    check_partial(&mut town, "a despawn");

    let slide = changed(MorphTarget::default(), |target| target.positions = Some(vec![[1.0, 0.0, 0.0]; 4]));
    let sliding = Mesh::plane(1.0).with_morph_target(slide).unwrap();
    let roof = town.gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.5), sliding, Material::default());
    check_partial(&mut town, "a spawn");
    for weight in [0.5, 1.0] {
        town.gpu.world.insert(roof, (MorphWeights(vec![weight]),)).unwrap();
        check_partial(&mut town, "a morph");
    }

    let material = town.gpu.world.get::<MeshRenderer>(blended).unwrap().material.clone();
    material.replace(Material::diffuse(Color::rgba(0.2, 0.4, 0.9, 0.9)).with_alpha_mode(AlphaMode::Blend));
    town.check("a more opaque material");
    for &block in &town.blocks[80..] {
        town.gpu.world.get_mut::<Transform>(block).unwrap().translation.x += 0.4;
    }
    town.check("many moves");
    town.gpu.world.add_sun(direction(50.0, 200.0));
    town.check("a second sun");
}

#[test]
fn a_still_shadow_beside_a_tile_that_is_drawn_again_keeps_its_edge() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(60.0), Material::diffuse(GREY));
    gpu.world.add_sun(direction(80.0, 25.0));
    // They are a few texels wide, and so many that some begin just beyond each tile's edge.
    let material = MaterialHandle::from(Material::default());
    for index in 0..400 {
        let at = Transform::from_xyz(f64::from(index % 20) * 0.43 - 4.0, 0.5, f64::from(index / 20) * 0.43 - 4.0);
        gpu.world.add(at.with_scale(DVec3::splat(0.1)), PrimitiveShape::Cube, material.clone());
    }
    let hidden_caster = changed(MeshRenderer::with_material(PrimitiveShape::Cube, material), |renderer| {
        renderer.shadows = farview::ShadowCasting::Only;
    });
    let speck = Transform::from_xyz(0.0, 1.0, 0.0).with_scale(DVec3::splat(1e-4));
    let speck = gpu.world.spawn((speck, hidden_caster));
    let camera = gpu.world.spawn((from(0.0, 7.0, 0.5), Camera::default()));
    let view = gpu.lone_view(256, camera);
    gpu.frame();
    gpu.color_at(view, 0.0);
    let expected = gpu.color_at(view, 0.0);
    assert_detailed(&expected);
    for step in -3..=3 {
        let before = gpu.renderer.statistics().shadow_texels;
        gpu.world.get_mut::<Transform>(speck).unwrap().translation =
            DVec3::new(f64::from(step) + 0.1, 1.0, f64::from(step));
        assert_same(&gpu.color_at(view, 0.0), &expected, &format!("step {step}"));
        assert!(gpu.renderer.statistics().shadow_texels > before);
    }
}

#[test]
fn a_lamps_maps_are_drawn_again_only_for_a_caster_that_they_see() {
    let mut town = Town::new(Rasterizer::Compute, false);
    town.gpu.view(town.views[0]).settings.shadows = Some(farview::ShadowSettings::OFF);
    town.fresh.view(town.views[1]).settings.shadows = Some(farview::ShadowSettings::OFF);
    let lamp = changed(PointLight::default(), |lamp| lamp.range = Some(6.0));
    town.gpu.world.spawn((Transform::from_xyz(0.0, 2.5, 0.0), changed(lamp, |lamp| lamp.intensity = 20_000.0)));
    let whole = town.check("a new lamp");

    town.gpu.world.get_mut::<Transform>(town.blocks[0]).unwrap().translation.x += 0.3;
    assert_eq!(town.check("a far move"), 0);
    town.gpu.world.get_mut::<Transform>(town.blocks[77]).unwrap().translation.z -= 0.3;
    let drawn = town.check("a near move");
    assert!(drawn > 0 && drawn < whole, "{drawn} of {whole} texels");
}

#[test]
fn a_view_that_sees_nothing_holds_no_shadow_map() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Cube, Material::default());
    gpu.world.add_sun(direction(50.0, 30.0));
    let add_view = |gpu: &mut Gpu, pose: Transform| {
        let view = gpu.lone_view(256, pose);
        gpu.view(view).settings.shadows = None;
        (0..4).for_each(|_| gpu.run_frame(Frame::realtime(0.0)).unwrap());
        let realtime = gpu.renderer.statistics().gpu_bytes;
        [realtime, gpu.settled_memory().1]
    };
    let one = add_view(&mut gpu, from(0.0, 1.0, 3.0));
    let two = add_view(&mut gpu, Transform::from_xyz(0.0, 1.0, -3.0));
    assert!(two[0] - one[0] < 4 << 20 && two[1] - one[1] < 4 << 20, "{one:?} and then {two:?} bytes");
}
