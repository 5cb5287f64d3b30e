//! The joints of a robot.

use super::user::{CTRL, User};
use egui::{Key, PointerButton, vec2};

#[test]
fn a_drag_of_a_joints_slider_is_one_step_and_is_saved_as_its_value() {
    let mut user = User::new();
    std::fs::write(user.path("arm.urdf"), include_str!("../../../tests/fixtures/arm.urdf")).unwrap();
    let text = r#"Scene(entities: [(name: "arm", model: (path: "arm.urdf"))])"#;
    user.open_text(text);
    user.select("arm");
    let reach = |user: &User| user.components("slider").transform.translation.x - 1.0;
    let label = user.find(None, "reach").center();
    user.drag(PointerButton::Primary, label + vec2(90.0, 0.0), label + vec2(900.0, 0.0));
    assert_eq!((reach(&user), user.components("twin").transform.translation.x), (1.0, -2.25));
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), text.replace(r#".urdf""#, r#".urdf", joints: {"reach": 1.0}"#));
    user.chord(CTRL, Key::Z);
    user.chord(CTRL, Key::S);
    assert_eq!((reach(&user), user.read("written.ron")), (0.0, text.into()));
}
