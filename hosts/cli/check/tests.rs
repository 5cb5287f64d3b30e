//! The judge against made-up pictures of every scene, and the runner against scenes that must fail.

use super::{
    answer::Answer,
    draw::{Measured, Seen},
    expected::{Expected, displayed, expected_views},
    judge::judge,
    mode::Mode,
    runner::Runner,
    scene::{Scene, Setup},
    scenes::SCENES,
    table::{self, Cell},
};
use farview::{
    RendererOptions,
    glam::{DVec3, UVec2},
};

type Views = Vec<Vec<Measured>>;

fn setup_of(name: &str) -> farview::Result<Setup> {
    (SCENES.iter().find(|scene| scene.name == name).unwrap().build)()
}

/// What a device would read back if it drew exactly this answer.
fn showing(answer: &Answer) -> Measured {
    Measured {
        seen: answer.object.map_or(Seen::Background, Seen::Object),
        depth: answer.depth.unwrap_or(1.0),
        normal: answer.normal.unwrap_or(DVec3::Y),
        radiance: answer.radiance,
        color: displayed(answer.radiance),
    }
}

/// The right pictures, after `change` has been applied to each pixel's answer.
fn drawn_with(expected: &[Vec<Expected>], change: impl Fn(&mut Answer)) -> Views {
    let draw = |pixel: &Expected| {
        let mut answer = pixel.answer;
        change(&mut answer);
        showing(&answer)
    };
    expected.iter().map(|view| view.iter().map(draw).collect()).collect()
}

#[test]
fn every_scene_accepts_its_answer_and_rejects_an_empty_a_dim_and_a_holed_picture() {
    for scene in SCENES {
        let name = scene.name;
        let setup = (scene.build)().unwrap();
        let expected = expected_views(&setup);
        for view in &expected {
            let judged = view.iter().filter(|pixel| pixel.is_judged).count();
            assert!(judged * 3 > view.len(), "{name} judges only {judged} of a view's {} pixels", view.len());
        }
        let right = drawn_with(&expected, |_| {});
        let empty = drawn_with(&expected, |answer| *answer = Answer::BACKGROUND);
        let dim = drawn_with(&expected, |answer| answer.radiance *= 0.97);
        let mut holed = right.clone();
        let hole = expected[0].iter().rposition(|pixel| pixel.is_judged && pixel.answer.object.is_some()).unwrap();
        holed[0][hole] = showing(&Answer::BACKGROUND);

        // These two modes between them have the scene's raster tolerance and its traced one.
        for mode in [Mode::Auto, Mode::Reference].into_iter().filter(|mode| scene.modes.contains(mode)) {
            let verdict = |measured: &Views| judge(&expected, measured, setup.tolerance_in(mode));
            assert_eq!(verdict(&right), Ok(()), "{name}");
            assert!(verdict(&empty).is_err(), "{name} accepts an empty picture");
            assert!(verdict(&dim).is_err(), "{name} accepts a picture that is 3% too dark");
            assert!(verdict(&holed).unwrap_err().starts_with("1 of "), "{name} miscounts one hole");
        }
    }
}

#[test]
fn one_slightly_wrong_output_of_one_pixel_is_named_with_both_values() {
    let setup = setup_of("inverse-square").unwrap();
    let expected = expected_views(&setup);
    let index = 2 * setup.view_size.x as usize + 7;
    let fault = |change: fn(&mut Measured)| {
        let mut measured = drawn_with(&expected, |_| {});
        change(&mut measured[0][index]);
        let message = judge(&expected, &measured, setup.tolerance).unwrap_err();
        message.strip_prefix("1 of 9216 pixels, first at (7, 2): ").expect(&message).to_owned()
    };
    assert_eq!(fault(|pixel| pixel.seen = Seen::Unknown(77)), "expected object 1, measured the unknown id 77");
    assert_eq!(fault(|pixel| pixel.depth += 0.001), "expected depth 5.00000 m, measured 5.00100");
    assert_eq!(fault(|pixel| pixel.depth = f64::NAN), "expected depth 5.00000 m, measured NaN");
    assert!(fault(|pixel| pixel.normal.x = 0.03).starts_with("expected normal "));
    assert!(fault(|pixel| pixel.normal.z = f64::NAN).starts_with("expected normal "));
    assert!(fault(|pixel| pixel.radiance.y += 0.002).contains(" nits, measured "));
    assert!(fault(|pixel| pixel.radiance.z = f64::NAN).ends_with("NaN]"));
    assert!(fault(|pixel| pixel.color[0] += 4).starts_with("expected sRGB "));
}

#[test]
fn a_bias_that_each_pixel_allows_is_found_in_the_mean() {
    for name in ["taa", "many-layers"] {
        let setup = setup_of(name).unwrap();
        let expected = expected_views(&setup);
        let measured = drawn_with(&expected, |answer| answer.radiance *= 0.995);
        let fault = judge(&expected, &measured, setup.tolerance).unwrap_err();
        assert!(fault.starts_with("view 0: expected a mean of "), "{name}: {fault}");
    }
}

#[test]
fn a_picture_that_is_shifted_by_half_a_pixel_is_wrong() {
    let setup = setup_of("near-plane").unwrap();
    let shifted = |pixel: UVec2| showing(&(setup.formula)(&setup.eyes[0].ray(pixel.as_dvec2() + 0.5, setup.view_size)));
    let measured = [setup.pixels().map(shifted).collect()];
    assert!(judge(&expected_views(&setup), &measured, setup.tolerance).is_err());
}

#[test]
fn a_message_stays_within_its_cell() {
    let message = format!("a | b\nc{}", "é".repeat(1000));
    let row = table::row("scene", &[Cell::Error(message), Cell::NoRayTracing]);
    assert!(row.contains(r"| **ERROR** a \| b\nc") && row.ends_with("é... | no ray tracing |"), "{row}");
    assert!(row.chars().count() < 300, "{row}");
}

#[test]
fn an_error_and_a_wrong_picture_fail_the_check_and_do_not_hide_later_scenes() {
    let scene = |name, build| Scene { name, about: "", modes: &[Mode::Auto], build };
    let refused = scene("refused", || {
        let mut setup = setup_of("near-plane")?;
        setup.settings.samples = 0;
        Ok(setup)
    });
    let misplaced = scene("misplaced", || Ok(Setup { origin: DVec3::Y * 0.01, ..setup_of("near-plane")? }));
    let sound = scene("sound", || setup_of("near-plane"));

    let mut report = Vec::new();
    let runner = Runner::new(RendererOptions::default().with_validation(true), None).unwrap();
    let error = runner.run(&[&refused, &misplaced, &sound], &mut report).unwrap_err().to_string();
    assert!(error.starts_with("2 of 3 pictures are wrong or could not be drawn"), "{error}");
    let report = String::from_utf8(report).unwrap();
    let row = |name: &str| report.lines().find(|line| line.starts_with(&format!("| {name} "))).expect(&report);
    assert!(row("refused").contains("**ERROR** invalid settings: `samples` is 0"), "{report}");
    assert!(row("misplaced").contains("**WRONG** ") && row("misplaced").contains(", measured "), "{report}");
    assert!(row("sound").contains("| ok ") && report.contains("1 of 3 pictures are right"), "{report}");
}
