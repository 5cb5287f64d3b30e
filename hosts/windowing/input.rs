//! Which keys and buttons are held, and what they mean.

use super::controls::Drag;
use farview::glam::DVec3;
use std::collections::HashSet;
use winit::{
    event::{KeyEvent, MouseButton},
    keyboard::{KeyCode, PhysicalKey},
};

/// By place on the keyboard, so that they keep their shape in any layout.
const THRUSTS: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];
const HURRY: f64 = 4.0;

#[derive(Default)]
pub struct Held {
    keys: HashSet<KeyCode>,
    pub button: Option<MouseButton>,
}

impl Held {
    /// Returns the key if it has just gone down.
    pub fn note_key(&mut self, event: &KeyEvent) -> Option<KeyCode> {
        let PhysicalKey::Code(key) = event.physical_key else { return None };
        if event.state.is_pressed() {
            self.keys.insert(key);
        } else {
            self.keys.remove(&key);
        }
        (event.state.is_pressed() && !event.repeat).then_some(key)
    }

    /// Zero unless the camera is flying.
    pub fn thrust(&self) -> DVec3 {
        let sum: DVec3 = THRUSTS.iter().filter(|(key, _)| self.keys.contains(key)).map(|&(_, thrust)| thrust).sum();
        sum.normalize_or_zero() * if self.has_shift() { HURRY } else { 1.0 }
    }

    /// What moving the pointer does now.
    pub fn drag(&self) -> Option<Drag> {
        match self.button? {
            _ if self.has_shift() || self.thrust() != DVec3::ZERO => Some(Drag::Look),
            MouseButton::Left => Some(Drag::Orbit),
            MouseButton::Right | MouseButton::Middle => Some(Drag::Pan),
            _ => None,
        }
    }

    fn has_shift(&self) -> bool {
        self.keys.contains(&KeyCode::ShiftLeft) || self.keys.contains(&KeyCode::ShiftRight)
    }
}

#[cfg(test)]
mod tests {
    use super::{KeyCode::*, MouseButton::*, *};

    fn held(keys: &[KeyCode], button: Option<MouseButton>) -> Held {
        Held { keys: keys.iter().copied().collect(), button }
    }

    #[test]
    fn opposite_keys_cancel_diagonals_are_no_faster_and_shift_hurries() {
        assert_eq!(held(&[KeyW, KeyS], None).thrust(), DVec3::ZERO);
        assert!(held(&[KeyW, KeyD], None).thrust().is_normalized());
        assert_eq!(held(&[KeyE, ShiftRight], None).thrust(), DVec3::Y * HURRY);
    }

    #[test]
    fn a_drag_orbits_or_pans_by_its_button_and_looks_around_while_flying() {
        let drags = |keys| [None, Some(Left), Some(Right), Some(Middle)].map(|button| held(keys, button).drag());
        assert_eq!(drags(&[]), [None, Some(Drag::Orbit), Some(Drag::Pan), Some(Drag::Pan)]);
        assert_eq!(drags(&[KeyW]), [None, Some(Drag::Look), Some(Drag::Look), Some(Drag::Look)]);
        assert_eq!(drags(&[ShiftLeft]), drags(&[KeyW]));
    }
}
