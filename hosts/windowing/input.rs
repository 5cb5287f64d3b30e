//! Which keys and buttons are held, and what they mean.

use super::controls::Drag;
use farview::glam::DVec3;
use std::collections::HashSet;
use winit::{
    event::{KeyEvent, MouseButton},
    keyboard::{KeyCode, PhysicalKey},
};

/// The keys that fly, by physical position, so that they are in the same place in any keyboard layout.
const FLY_KEYS: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];
const SHIFT_SPEED: f64 = 4.0;

#[derive(Default)]
pub struct HeldInput {
    keys: HashSet<KeyCode>,
    pub button: Option<MouseButton>,
}

impl HeldInput {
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

    /// The direction and the speed of flight. It is zero unless a key for flying is held.
    pub fn fly_direction(&self) -> DVec3 {
        let sum: DVec3 =
            FLY_KEYS.iter().filter(|(key, _)| self.keys.contains(key)).map(|&(_, fly_direction)| fly_direction).sum();
        sum.normalize_or_zero() * if self.has_shift() { SHIFT_SPEED } else { 1.0 }
    }

    /// What moving the pointer does now.
    pub fn drag(&self) -> Option<Drag> {
        match self.button? {
            _ if self.has_shift() || self.fly_direction() != DVec3::ZERO => Some(Drag::Look),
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

    fn held(keys: &[KeyCode], button: Option<MouseButton>) -> HeldInput {
        HeldInput { keys: keys.iter().copied().collect(), button }
    }

    #[test]
    fn opposite_keys_cancel_diagonals_are_no_faster_and_shift_hurries() {
        assert_eq!(held(&[KeyW, KeyS], None).fly_direction(), DVec3::ZERO);
        assert!(held(&[KeyW, KeyD], None).fly_direction().is_normalized());
        assert_eq!(held(&[KeyE, ShiftRight], None).fly_direction(), DVec3::Y * SHIFT_SPEED);
    }

    #[test]
    fn a_drag_orbits_or_pans_by_its_button_and_looks_around_while_flying() {
        let drags = |keys| [None, Some(Left), Some(Right), Some(Middle)].map(|button| held(keys, button).drag());
        assert_eq!(drags(&[]), [None, Some(Drag::Orbit), Some(Drag::Pan), Some(Drag::Pan)]);
        assert_eq!(drags(&[KeyW]), [None, Some(Drag::Look), Some(Drag::Look), Some(Drag::Look)]);
        assert_eq!(drags(&[ShiftLeft]), drags(&[KeyW]));
    }
}
