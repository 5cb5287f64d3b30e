//! The blanks between tokens: spaces, line breaks and comments.

use crate::world::files::outline::tokens;

/// The blank between two items, divided among them. Each part but the first starts with a line break, if it has one.
#[derive(Clone, Copy, Default)]
pub struct Blank<'a> {
    /// The rest of the line that the earlier item ends on.
    pub after: &'a str,
    /// The whole lines between the items, up to and including the last empty one.
    pub gap: &'a str,
    /// The lines of comments right above the later item.
    pub comments: &'a str,
    /// What precedes the later item on its own line.
    pub space: &'a str,
}

impl<'a> Blank<'a> {
    pub fn divide(blank: &'a str) -> Self {
        let breaks = line_breaks(blank);
        let (Some(&first), Some(&last)) = (breaks.first(), breaks.last()) else {
            return Self { space: blank, ..Self::default() };
        };
        let last_empty_line = breaks.windows(2).rfind(|ends| is_empty(&blank[ends[0]..ends[1]]));
        let gap_end = last_empty_line.map_or(first, |ends| ends[1]);
        Self {
            after: &blank[..first],
            gap: &blank[first..gap_end],
            comments: &blank[gap_end..last],
            space: &blank[last..],
        }
    }
}

/// Where each line break starts. Those inside a block comment do not count, because text cannot be put there.
fn line_breaks(blank: &str) -> Vec<usize> {
    let mut breaks = Vec::new();
    let mut open_comments = 0_usize;
    let mut is_in_line_comment = false;
    let mut offset = 0;
    while offset < blank.len() {
        offset += match &blank.as_bytes()[offset..] {
            rest @ ([b'\n', ..] | [b'\r', b'\n', ..]) if open_comments == 0 => {
                breaks.push(offset);
                is_in_line_comment = false;
                if rest[0] == b'\r' { 2 } else { 1 }
            }
            _ if is_in_line_comment => 1,
            [b'/', b'*', ..] => {
                open_comments += 1;
                2
            }
            [b'*', b'/', ..] if open_comments > 0 => {
                open_comments -= 1;
                2
            }
            [b'/', b'/', ..] if open_comments == 0 => {
                is_in_line_comment = true;
                2
            }
            _ => 1,
        };
    }
    breaks
}

/// Whether the blank has no comment.
pub fn is_empty(blank: &str) -> bool {
    blank.trim().is_empty()
}

pub fn starts_with_break(text: &str) -> bool {
    text.starts_with('\n') || text.starts_with("\r\n")
}

/// Whether text that followed the blank would be commented out.
pub fn ends_in_comment(blank: &str) -> bool {
    blank.contains("//") && tokens(&format!("{blank}x")).next().is_none()
}

/// The spaces and tabs that a line starts with.
pub fn indent_of(line: &str) -> &str {
    let line = line.trim_start_matches(['\r', '\n']);
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Replaces the indent `from` with `to` on each line but the first. Lines inside a string stay as they are.
pub fn reindent(text: &str, from: &str, to: &str) -> String {
    if from == to || !text.contains('\n') {
        return text.into();
    }
    let mut indented = String::with_capacity(text.len());
    let mut end = 0;
    let spans = tokens(text).map(|token| token.start..token.end());
    for span in spans.chain(std::iter::once(text.len()..text.len())) {
        let mut lines = text[end..span.start].split_inclusive('\n');
        indented.extend(lines.next());
        for line in lines {
            match line.strip_prefix(from).filter(|_| !starts_with_break(line)) {
                Some(rest) => indented.extend([to, rest]),
                None => indented.push_str(line),
            }
        }
        // The loop above does not see the line of a token that has no indent.
        if from.is_empty() && text[end..span.start].ends_with('\n') {
            indented.push_str(to);
        }
        end = span.end;
        indented.push_str(&text[span]);
    }
    indented
}
