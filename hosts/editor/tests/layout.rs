//! The dock, and the viewports' drawables in it.

use super::user::{User, assert_detailed, assert_same};
use crate::editor::{layout::Tab, viewport::Facing};
use egui::{Key, PointerButton, vec2};
use farview::{Camera, ViewCamera, glam::DVec3};
use std::fs;

fn panels(user: &User) -> Vec<(Tab, egui::Rect)> {
    user.layout.dock.iter_all_tabs().map(|(_, &tab)| (tab, user.panel(tab))).collect()
}

#[test]
fn the_layout_starts_with_one_viewport_and_is_remembered() {
    let mut user = User::new();
    assert_eq!(user.viewports.each_ref().map(|it| it.is_shown()), [true, false, false, false]);
    let standard = panels(&user);
    user.click("Panels");
    user.click("Four viewports");
    let edge = user.panel(Tab::Hierarchy).right_center() + vec2(1.0, 0.0);
    user.drag(PointerButton::Primary, edge, edge + vec2(50.0, 0.0));
    let from = user.find(None, "Diagnostics").center();
    let to = user.find(None, "Assets").center();
    user.drag(PointerButton::Primary, from, to);
    assert_eq!(user.panel(Tab::Diagnostics), user.panel(Tab::Assets));
    assert!((user.panel(Tab::Hierarchy).right() - edge.x - 49.0).abs() <= 1.0);

    let mut later = user.again();
    assert_eq!(panels(&later), panels(&user));
    for (viewport, forward) in later.viewports[1..].iter().zip([DVec3::NEG_Y, DVec3::NEG_Z, DVec3::NEG_X]) {
        assert!(matches!(viewport.camera(), ViewCamera::Fixed(Camera::Orthographic(_), _)) && viewport.is_shown());
        assert!(viewport.pose().forward().abs_diff_eq(forward, 1e-12));
    }
    later.click("Panels");
    later.click("Standard layout");
    assert_eq!((panels(&later), later.viewports[0].facing), (standard, Facing::Perspective));
}

#[test]
fn every_panel_can_be_closed_and_opened_again() {
    let mut user = User::new();
    let names = ["Perspective viewport", "Hierarchy", "Inspector", "Assets", "Settings", "Diagnostics"];
    for count in [0, 6] {
        for name in names {
            user.click("Panels");
            user.click(name);
        }
        assert_eq!(user.layout.dock.iter_all_tabs().count(), count);
    }
}

#[test]
fn a_layout_that_is_damaged_or_newer_gives_a_warning_and_the_standard_one() {
    let mut user = User::new();
    let standard = panels(&user);
    user.click("Settings");
    let good = user.read("layout.ron");
    for (text, cause) in [
        (good.replace("version: 1", "version: 2").replace("Tabs", "Sheets"), "format version 2 is newer"),
        (good.replace("Viewport(0)", "Viewport(9)"), "out of range"),
        (good.replace("0.19", "NaN"), "out of range"),
        (good[..good.len() / 2].into(), "layout.ron is not used"),
    ] {
        fs::write(user.path("layout.ron"), &text).unwrap();
        let later = user.again();
        later.assert_sees(cause);
        assert_eq!((panels(&later), later.read("layout.ron")), (standard.clone(), text));
    }
}

#[test]
fn minimising_and_collapsing_suspend_a_viewport_and_all_ends_as_it_began() {
    let mut user = User::with_device(1.0);
    user.resize(1280, 720);
    user.add("Cube");
    user.drag(PointerButton::Primary, user.on_nothing(), user.on_nothing() + vec2(30.0, 10.0));
    user.press(Key::O);
    let state = |user: &User| {
        let gpu = user.graphics.gpu.as_ref().unwrap();
        let viewport = &user.viewports[0];
        let renderer = &gpu.session.renderer;
        let slot = &gpu.views.slots[0];
        let view = renderer.view(slot.view).unwrap();
        let target = renderer.target(slot.target).unwrap();
        (target.size(), view.viewport, view.pose_override, viewport.corner, panels(user))
    };
    let picture = user.picture();
    let before = state(&user);
    assert_detailed(&picture);

    for (width, height) in [(160, 28), (0, 0)] {
        user.resize(width, height);
        user.settle();
        assert_eq!(state(&user).0.to_array(), [0, 0]);
    }
    let submissions = user.statistics().submissions;
    (0..10).for_each(|_| user.host.frame());
    assert_eq!(user.statistics().submissions, submissions);
    user.resize(300, 130);
    user.resize(1280, 720);
    assert_same(&user.picture(), &picture, "after minimising");
    assert_eq!(state(&user), before);

    let arrow = user.panel(Tab::Viewport(0)).left_top() + vec2(12.0, 12.0);
    user.click_at(arrow);
    user.host.frame();
    assert_eq!(state(&user).0.to_array(), [0, 0]);
    user.click_at(arrow);
    assert_same(&user.picture(), &picture, "after collapsing");
}
