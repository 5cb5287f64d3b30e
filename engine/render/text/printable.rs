//! Makes any string safe to shape.

/// Each of these opens at most two levels of the bidirectional algorithm. The shaper panics at level 126.
const MAX_EMBEDDINGS: u32 = 48;

/// Turns every kind of line break into a line feed, because the shaper panics on a line that holds paragraphs of both
/// directions. Other control characters are left out, apart from tabs.
pub fn printable(text: &str) -> String {
    let mut embeddings = 0;
    let convert = |character: char| match character {
        '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
            embeddings = 0;
            Some('\n')
        }
        '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' | '\u{2066}'..='\u{2068}' => {
            embeddings += 1;
            (embeddings <= MAX_EMBEDDINGS).then_some(character)
        }
        _ => (character == '\t' || !character.is_control()).then_some(character),
    };
    text.replace("\r\n", "\n").chars().filter_map(convert).collect()
}
