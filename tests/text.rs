//! Text in the 2D layer and labels in overlays. The system needs the fonts that `tools/setup` installs.

use crate::support::*;
use farview::{
    Background, Font, Layer2d, Pixels, Rect, RenderTargetId, TextAlign, TextAnchor, TextStyle, Vertex2d, ViewCamera,
    glam::{DVec2, UVec2},
    prelude::*,
};

fn plain() -> TextStyle {
    TextStyle::default().with_halo(None)
}

fn layer(gpu: &mut Gpu, target: RenderTargetId) -> &mut Layer2d {
    &mut gpu.renderer.target_mut(target).unwrap().layer
}

/// The picture of one text, alone in the top left corner of a black target.
fn drawn(gpu: &mut Gpu, target: RenderTargetId, text: &str, style: &TextStyle) -> Pixels<[u8; 4]> {
    layer(gpu, target).clear();
    layer(gpu, target).text([4.0, 4.0], text, style, None).unwrap();
    gpu.picture(target)
}

/// The smallest rectangle around all that is not black.
#[track_caller]
fn ink(picture: &Pixels<[u8; 4]>) -> Rect {
    let inked = || picture.pixels().filter(|&(_, pixel)| pixel != BLACK).map(|(at, _)| at);
    let min = inked().reduce(DVec2::min).expect("something is drawn");
    let size = inked().fold(min, DVec2::max) - min + 1.0;
    Rect::new(min.x as i32, min.y as i32, size.x as u32, size.y as u32)
}

#[test]
fn monospaced_text_measures_as_its_advances_and_lines_add_up_and_wraps_between_words() {
    // Hack's advance is 1233 of 2048 units.
    let style = plain().with_font(Font::monospace()).with_size(20.0).with_line_height(1.5);
    let columns = |count: u32| (count as f32 * 20.0 * 1233.0 / 2048.0).ceil() as u32;
    assert_eq!(style.measure("").unwrap(), UVec2::ZERO);
    assert_eq!(style.measure("illi WMW").unwrap(), UVec2::new(columns(8), 30));
    assert_eq!(style.measure("a\r\nbcd\u{2028}e\0\u{1b}").unwrap(), UVec2::new(columns(3), 90));
    let narrow = style.with_wrap_width(columns(7) as f32);
    assert_eq!(narrow.measure("one two three").unwrap(), UVec2::new(columns(7), 60));
    assert_eq!(narrow.measure("incomprehensible").unwrap(), UVec2::new(columns(7), 90));
}

#[test]
fn a_text_lies_in_the_box_that_its_anchor_gives_in_its_colours_and_in_the_layers_order() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(128, 80);
    let style = plain().with_size(24.0).with_color(Color::GREEN).with_backing(Color::BLUE);
    let size = style.measure("Hex").unwrap().as_ivec2();
    for (anchor, halves) in [(TextAnchor::TopLeft, [0, 0]), (TextAnchor::Right, [2, 1]), (TextAnchor::Bottom, [1, 2])] {
        layer(&mut gpu, target).clear();
        let style = style.clone().with_anchor(anchor).with_offset([2.0, 0.0]);
        let bounds = layer(&mut gpu, target).text([61.7, 40.2], "Hex", &style, None).unwrap();
        assert_eq!([bounds.x, bounds.y], [64 - size.x * halves[0] / 2, 40 - size.y * halves[1] / 2], "{anchor:?}");
        let picture = gpu.picture(target);
        assert_eq!(ink(&picture), bounds, "{anchor:?}");
        assert!(picture.count(GREEN) > 30 && picture.count(BLUE) > 600);
    }

    let corners = [[0.0, 0.0], [999.0, 0.0], [0.0, 999.0]];
    let cover = corners.map(|position| Vertex2d { position, uv: [0.0; 2], color: RED });
    layer(&mut gpu, target).add(&cover, &[0, 1, 2], None, None).unwrap();
    assert_eq!(gpu.picture(target).count(RED), 128 * 80);
    let clip = Rect::new(5, 5, 20, 10);
    layer(&mut gpu, target).text([0.0, 0.0], "Hex", &style, Some(clip)).unwrap();
    assert!(gpu.picture(target).pixels().all(|(at, pixel)| (pixel == RED) != covers(clip, at)));
    layer(&mut gpu, target).clear();
    assert!(layer(&mut gpu, target).is_empty());
}

#[test]
fn short_lines_follow_the_alignment_and_a_halo_surrounds_the_glyphs() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(128, 48);
    let style = plain().with_font(Font::monospace());
    let [left, center, right] = [TextAlign::Start, TextAlign::Center, TextAlign::Right].map(|align| {
        let picture = drawn(&mut gpu, target, "HHHHHHHHHHH\nH", &style.clone().with_align(align));
        ink(&picture.crop(Rect::new(0, 24, 128, 24))).x
    });
    // The long line has ten more advances of 9.63 pixels.
    assert!((center - left).abs_diff(48) <= 1 && (right - left).abs_diff(96) <= 1, "{left} {center} {right}");

    let style = style.with_size(30.0);
    let bare = drawn(&mut gpu, target, "Ho", &style);
    let haloed = drawn(&mut gpu, target, "Ho", &style.with_halo(Color::RED));
    assert!(haloed.count(WHITE) == bare.count(WHITE) && bare.count(WHITE) > 50 && haloed.count(RED) > 100);
    let Rect { x, y, width, height } = ink(&bare);
    assert_eq!(ink(&haloed), Rect::new(x - 2, y - 2, width + 4, height + 4));
}

#[test]
fn other_scripts_come_from_the_systems_fonts_shaped_and_in_their_own_direction() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(96, 32);
    let mut picture = |text: &str| drawn(&mut gpu, target, text, &plain().with_size(20.0));
    // Two characters that no font had would both be the same box.
    assert!(picture("日本") != picture("本日") && picture("あ") != picture("ア"));
    assert_eq!(plain().with_size(20.0).measure("日本語").unwrap().x, 60);
    // Lam and alef become one ligature, and beh takes its initial and final forms. Unicode has codes for those too.
    assert_same(&picture("\u{644}\u{627}"), &picture("\u{fefb}"), "lam-alef");
    assert_same(&picture("\u{628}\u{628}"), &picture("\u{fe91}\u{fe90}"), "two behs");
    // Hebrew runs from right to left, unless an override turns it round.
    let word = picture("\u{5d0}\u{5d1}");
    assert_same(&word, &picture("\u{202d}\u{5d1}\u{5d0}"), "alef and bet");
    assert!(word != picture("\u{5d1}\u{5d0}"));
}

#[test]
fn a_font_comes_from_bytes_a_file_or_the_system_and_a_bad_one_is_named() {
    let path = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf";
    let bytes = std::fs::read(path).unwrap();
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 32);
    let fonts = [Font::from_bytes(&bytes[..]), Font::load(path), Font::system("DejaVu Serif"), Ok(Font::default())];
    let [given, loaded, installed, built_in] =
        fonts.map(|font| drawn(&mut gpu, target, "Rag 字", &plain().with_font(font.unwrap())));
    assert!(given == loaded && given == installed && given != built_in);

    // The character map's range from the space to the tilde is sent past the last glyph that a font can have.
    let range = bytes.windows(8).position(|range| range == [0, 0, 0, 0x20, 0, 0, 0, 0x7e]).unwrap();
    let mut damaged = bytes.clone();
    damaged[range + 9] = 1;
    let style = plain().with_font(Font::from_bytes(damaged).unwrap());
    assert!(style.measure("a").unwrap_err().to_string().contains("is damaged") && style.measure("é").is_ok());

    for (error, words) in [
        (Font::from_bytes(&bytes[..40]), "not a TrueType or OpenType font"),
        (Font::load("Cargo.toml"), "Cargo.toml: it is not a TrueType"),
        (Font::load("absent.ttf"), "cannot read absent.ttf"),
        (Font::system("Absent Sans"), "\"Absent Sans\" is installed"),
    ] {
        let error = error.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_label_lies_on_its_point_at_any_distance_and_a_billion_metres_out_and_not_behind_the_camera() {
    let mut gpu = Gpu::new();
    let style = plain().with_anchor(TextAnchor::Center).with_backing(Color::BLUE);
    let target = gpu.add_target(64, 64);
    // With a field of view of 90 degrees, a point a quarter as far to the right as it is deep is 8 pixels off centre.
    layer(&mut gpu, target).text([40.0, 16.0], "Pin", &style, None).unwrap();
    let expected = gpu.picture(target);
    for (site, depth) in [(0.0, 4.0), (0.0, 4e6), (1e9, 0.004)] {
        let site = DVec3::splat(site);
        let camera = Camera::perspective(90.0).with_depth_range(0.001, None);
        let view = gpu.lone_view(64, ViewCamera::Fixed(camera, Transform::from_translation(site)));
        gpu.view(view).settings.background = Some(Background::Color(Color::BLACK));
        let overlay = &mut gpu.view(view).overlay;
        let offset = DVec3::new(0.25, 0.5, -1.0) * depth;
        overlay.label(site + offset, "Pin", &style).unwrap();
        // It is added later, but is farther away.
        overlay.label(site + offset * 2.0, "Pin", &style.clone().with_color(Color::RED)).unwrap();
        for hidden in [site + DVec3::Z, site, site - DVec3::Z * 0.0005, DVec3::NAN, DVec3::X * 1e300 - DVec3::Z] {
            overlay.label(hidden, "Hidden", &style).unwrap();
        }
        assert_same(&gpu.color(view), &expected, &format!("{depth} m from {site}"));
        gpu.view(view).overlay.clear();
        assert_eq!(gpu.color(view).count(BLACK), 64 * 64);
    }
}

#[test]
fn a_label_keeps_to_its_viewport_and_scissor_and_lies_under_higher_views() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(96, 64);
    let lower = gpu.add_view(target, Rect::new(-8, 10, 70, 40), overhead(4.0));
    gpu.view(lower).scissor = Some(Rect::new(5, 0, 91, 45));
    let style = plain().with_size(90.0).with_color(Color::RED).with_backing(Color::RED).with_anchor(TextAnchor::Center);
    gpu.view(lower).overlay.label(DVec3::ZERO, "Wide", &style).unwrap();
    let higher = gpu.add_view(target, Rect::new(20, 20, 16, 40), overhead(4.0));
    gpu.view(higher).settings.background = Some(Background::Color(Color::BLUE));

    let layers = [(Rect::new(20, 20, 16, 40), BLUE), (Rect::new(5, 10, 57, 35), RED)];
    for (at, pixel) in gpu.picture(target).pixels() {
        assert_eq!(pixel, layers.iter().find(|layer| covers(layer.0, at)).map_or(BLACK, |layer| layer.1), "at {at}");
    }
}

#[test]
fn glyphs_are_uploaded_once_and_the_atlas_stays_within_its_budget() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 32);
    let upload_seconds = |gpu: &mut Gpu| {
        gpu.renderer.finish().unwrap();
        gpu.renderer.statistics().gpu_pass_seconds["glyph upload"]
    };
    let first = drawn(&mut gpu, target, "Same", &plain());
    let after_first = upload_seconds(&mut gpu);
    drawn(&mut gpu, target, "Same", &plain().with_color(Color::RED));
    assert_eq!(upload_seconds(&mut gpu), after_first);

    // Each of these takes a page of 4 MiB or more, so that twelve are three times the budget.
    let (_, before) = gpu.settled_memory();
    for step in 0..12 {
        drawn(&mut gpu, target, "W", &plain().with_size(1000.0 + step as f32));
    }
    let (_, after) = gpu.settled_memory();
    assert!(after - before <= 17 << 20, "{before} bytes became {after}");
    assert_same(&drawn(&mut gpu, target, "Same", &plain()), &first, "after its page was dropped");
    assert!(upload_seconds(&mut gpu) > after_first);
}

#[test]
fn bad_styles_are_refused_with_the_reason_and_any_string_can_be_drawn() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(32, 32);
    let layer = layer(&mut gpu, target);
    let huge = "x".repeat(1 << 20);
    for (position, text, style, words) in [
        (0.0, "a", plain().with_size(f32::NAN), "a size of NaN is not between 1 and 1024"),
        (0.0, "a", plain().with_size(0.0), "a size of 0"),
        (0.0, "a", plain().with_size(1e30), "is not between"),
        (0.0, "a", plain().with_line_height(0.0), "line height"),
        (0.0, "a", plain().with_wrap_width(-1.0), "wrap width"),
        (0.0, "a", plain().with_offset([f32::INFINITY, 0.0]), "offset"),
        (f32::NAN, "a", plain(), "position"),
        (0.0, &huge, plain(), "65536"),
    ] {
        let error = layer.text([position; 2], text, &style, None).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(layer.is_empty());

    let controls = ('\0'..' ').chain('\u{7f}'..'\u{a1}').chain('\u{2028}'..'\u{2030}').chain('\u{2066}'..'\u{206a}');
    let alphabet = Vec::from_iter(controls.chain("aZ 1א ب\u{301}\u{200d}\u{fe0f}字😀\u{10ffff}".repeat(4).chars()));
    let mut random = fastrand::Rng::with_seed(1);
    let mut texts = vec![String::new(), "a\u{2029}א".into(), "\u{202b}\u{202a}".repeat(70) + "a 1 א 2"];
    texts.extend((0..60).map(|_| (0..12).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<String>()));
    let odd_color = Color::rgba(f32::NAN, -1.0, 9.0, f32::INFINITY);
    for (index, text) in texts.iter().enumerate() {
        let style = TextStyle::default().with_wrap_width([1e-9, 1e30][index % 2]).with_backing(odd_color);
        layer.text([0.0, 0.0], text, &style, None).unwrap();
        layer.text([f32::MAX, f32::MIN], text, &style.with_offset([f32::MAX, f32::MIN]), None).unwrap();
    }
    layer.text([0.0, 0.0], &"\n".repeat(2000), &plain().with_size(1024.0).with_line_height(10.0), None).unwrap();
    layer.text([0.0, 0.0], "Last", &plain().with_size(30.0).with_color(Color::RED), None).unwrap();
    assert!(gpu.picture(target).count(RED) > 10);
}
