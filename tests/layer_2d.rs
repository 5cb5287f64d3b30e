//! A target's 2D layer.

use crate::support::*;
use farview::{
    Background, ColorSpace, Layer2d, Rect, RenderTargetId, Texture, TextureHandle, Vertex2d, Viewport, prelude::*,
};

const QUAD: [u32; 6] = [0, 1, 2, 2, 3, 1];

/// Its two triangles wind in opposite ways.
fn quad(rect: Rect, color: [u8; 4]) -> [Vertex2d; 4] {
    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|uv| {
        let position = [rect.x as f32 + uv[0] * rect.width as f32, rect.y as f32 + uv[1] * rect.height as f32];
        Vertex2d { position, uv, color }
    })
}

fn layer(gpu: &mut Gpu, target: RenderTargetId) -> &mut Layer2d {
    &mut gpu.renderer.target_mut(target).unwrap().layer
}

#[test]
fn triangles_cover_their_pixels_in_order_over_the_views_and_stay_until_cleared() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(48, 32);
    let view = gpu.add_view(target, Rect::new(0, 0, 24, 32), overhead(4.0));
    gpu.view(view).settings.background = Some(Background::Color(Color::BLUE));
    let plain = gpu.picture(target);

    let red = Rect::new(-5, 3, 35, 10);
    let green = Rect::new(20, 8, 90, 9);
    layer(&mut gpu, target).add(&quad(red, RED), &QUAD, None, None).unwrap();
    layer(&mut gpu, target).add(&quad(green, GREEN), &QUAD, None, None).unwrap();
    for _ in 0..2 {
        for (at, pixel) in gpu.picture(target).pixels() {
            let layers = [(green, GREEN), (red, RED), (Rect::new(0, 0, 24, 32), BLUE)];
            assert_eq!(pixel, layers.iter().find(|it| covers(it.0, at)).map_or(BLACK, |it| it.1), "at {at}");
        }
    }
    assert_eq!(gpu.color(view).count(BLUE), 24 * 32, "a view's own picture is read before the layer");
    layer(&mut gpu, target).clear();
    assert_same(&gpu.picture(target), &plain, "after clearing");
}

#[test]
fn each_draw_is_cut_off_at_its_own_clip_wherever_that_lies() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(40, 30);
    let all = Rect::new(-100, -100, 300, 300);
    let clips = [
        (Rect::new(-7, -9, 12, 14), RED),
        (Rect::new(33, 21, u32::MAX, u32::MAX), GREEN),
        (Rect::new(11, 13, 1, 1), BLUE),
        (Rect::new(20, 5, 0, 9), WHITE),
        (Rect::new(40, 0, 9, 9), WHITE),
        (Rect::new(i32::MIN, i32::MIN, 5, 5), WHITE),
    ];
    for (clip, color) in clips {
        layer(&mut gpu, target).add(&quad(all, color), &QUAD, None, Some(clip)).unwrap();
    }
    for (at, pixel) in gpu.picture(target).pixels() {
        assert_eq!(pixel, clips.iter().find(|it| covers(it.0, at)).map_or(BLACK, |it| it.1), "at {at}");
    }
}

#[test]
fn colours_and_texels_are_premultiplied_and_blend_as_encoded() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(8, 8);
    let all = Rect::new(0, 0, 8, 8);
    let texel = [200, 100, 40, 204];
    let tint = [128, 128, 64, 128];
    let behinds = [(Color::BLUE, BLUE), (Color::TRANSPARENT, [0; 4])];
    for ((clear_color, behind), space) in behinds.into_iter().zip([ColorSpace::Srgb, ColorSpace::Linear]) {
        gpu.renderer.target_mut(target).unwrap().clear_color = clear_color;
        layer(&mut gpu, target).clear();
        let texture = texture(2, space, |_, _| texel).into();
        layer(&mut gpu, target).add(&quad(all, tint), &QUAD, Some(&texture), None).unwrap();
        let share = |channel: usize| f64::from(texel[channel]) * f64::from(tint[channel]) / 255.0;
        let blended = |channel: usize| share(channel) + f64::from(behind[channel]) * (1.0 - share(3) / 255.0);
        let expected = [0, 1, 2, 3].map(|channel| blended(channel).round() as u8);
        // The shared edge of the two triangles is blended once, like the rest.
        for (at, pixel) in gpu.picture(target).pixels() {
            assert!(steps_between(pixel, expected) <= 1, "{pixel:?} at {at} is not {expected:?}");
        }
    }
}

#[test]
fn a_texture_shows_its_own_bytes_top_row_first_and_its_replacement_in_the_next_realtime_frame() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(16, 16);
    let handle = TextureHandle::default();
    layer(&mut gpu, target).add(&quad(Rect::new(0, 0, 16, 16), WHITE), &QUAD, Some(&handle), None).unwrap();
    let ramps = |x: u32, y: u32| [(y * 16 + x) as u8, (x * 16) as u8, (y * 16) as u8, 255];
    for space in [ColorSpace::Linear, ColorSpace::Srgb] {
        handle.replace(texture(16, space, ramps));
        for (at, pixel) in gpu.picture(target).pixels() {
            assert_eq!(pixel, ramps(at.x as u32, at.y as u32), "{space:?} at {at}");
        }
    }

    // A material would get so large a one only some frames later.
    handle.replace(Texture::from_rgba8(2048, 2048, GREEN.repeat(2048 * 2048), ColorSpace::Linear).unwrap());
    let ticket = gpu.renderer.read_target(target).unwrap();
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    assert_eq!(ticket.wait().unwrap().count(GREEN), 16 * 16);
}

#[test]
fn an_earlier_target_is_shown_as_of_this_frame_and_a_later_one_as_of_the_last() {
    let mut gpu = Gpu::new();
    gpu.world.add_yard(Transform::IDENTITY);
    let [earlier, screen, later] = [(32, 24), (64, 24), (32, 24)].map(|(width, height)| gpu.add_target(width, height));
    let halves = [Rect::new(0, 0, 32, 24), Rect::new(32, 0, 32, 24)];
    let views = [(earlier, halves[0]), (later, halves[1])].map(|(target, half)| {
        let texture = gpu.renderer.target_texture(target).unwrap();
        layer(&mut gpu, screen).add(&quad(half, WHITE), &QUAD, Some(&texture), None).unwrap();
        gpu.add_view(target, Viewport::FULL, yard_pose())
    });
    let first = gpu.picture(earlier);
    assert_detailed(&first);

    views.into_iter().for_each(|view| gpu.view(view).pose_override = Some(from(-2.0, 1.5, 2.0)));
    let ticket = gpu.renderer.read_target(earlier).unwrap();
    let shown = gpu.picture(screen);
    let second = ticket.wait().unwrap();
    assert!(second != first);
    assert_same(&shown.crop(halves[0]), &second, "the earlier target");
    assert_same(&shown.crop(halves[1]), &first, "the later target");

    gpu.renderer.resize_target(earlier, 0, 0).unwrap();
    gpu.renderer.destroy_target(later).unwrap();
    let shown = gpu.picture(screen);
    assert_same(&shown.crop(halves[0]), &second, "a suspended target");
    assert_eq!(shown.crop(halves[1]).count(WHITE), 32 * 24, "a destroyed target is as no texture");
}

#[test]
fn bad_indices_are_refused_and_corners_that_are_not_finite_do_no_harm() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(8, 8);
    let corners = quad(Rect::new(0, 0, 8, 8), RED);
    for (indices, cause) in [(&[0, 1][..], "2 indices"), (&[0, 1, 4], "index 4")] {
        let error = layer(&mut gpu, target).add(&corners, indices, None, None).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(layer(&mut gpu, target).is_empty());

    let lost = corners.map(|corner| Vertex2d { position: [f32::NAN, f32::INFINITY], ..corner });
    layer(&mut gpu, target).add(&lost, &QUAD, None, None).unwrap();
    layer(&mut gpu, target).add(&[], &[], None, Some(Rect::new(0, 0, 2, 2))).unwrap();
    layer(&mut gpu, target).add(&corners, &QUAD, None, None).unwrap();
    assert_eq!(gpu.picture(target).count(RED), 64);
}
