//! Names in other scripts. The system needs the fonts that `tools/setup` installs.

use super::user::User;
use egui::FontId;

#[test]
fn system_fonts_are_added_only_once_a_name_needs_them() {
    let mut user = User::new();
    let font_count = |user: &User| user.ctx.fonts(|fonts| fonts.definitions().font_data.len());
    let can_show = |user: &User, text: &str| user.ctx.fonts_mut(|fonts| fonts.has_glyphs(&FontId::default(), text));
    let built_in = egui::FontDefinitions::default().font_data.len();
    user.open("scene.ron");
    user.select("sail");
    user.settle_without_device();
    assert!(font_count(&user) == built_in && !can_show(&user, "ピ"));

    // No font has the last character, and the search for it must end.
    user.open_text("Scene(entities: [(name: \"ピストン棒\"), (name: \"한국어 שלום \u{10fffd}\")])");
    user.settle_without_device();
    assert!(can_show(&user, "ピストン棒한국어שלום") && font_count(&user) > built_in);
}

impl User {
    fn settle_without_device(&mut self) {
        self.wait_until("the editor to rest", |user| user.next_update.is_none());
    }
}
