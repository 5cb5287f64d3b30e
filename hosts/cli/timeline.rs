//! Which moments `render` draws, and what their files are called.

use crate::{output::Stream, parse, player::InitialAnimation};
use anyhow::{Result, ensure};
use clap::Args;
use farview::Choice;
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(Args)]
pub struct Timeline {
    /// One of the file's animations, as `farview info` lists it [default: the first, with --time or --range]
    #[arg(long, value_name = "INDEX|NAME", help_heading = "Animation")]
    animation: Option<Choice>,
    /// The moment to draw, in seconds; past the end, the last pose holds [default: the rest pose]
    #[arg(long, value_name = "S", value_parser = parse::seconds, help_heading = "Animation")]
    #[arg(conflicts_with_all = ["range", "fps"])]
    time: Option<f64>,
    /// Draw the frames from A up to but not at B seconds, as OUT.00000.EXT and so on
    #[arg(long, value_name = "A..B", value_parser = parse::range, help_heading = "Animation")]
    range: Option<Range<f64>>,
    /// Frames a second: frame K is at K/N seconds
    #[arg(long, value_name = "N", default_value = "30", value_parser = parse::frame_rate)]
    #[arg(requires = "range", help_heading = "Animation")]
    fps: f64,
}

pub struct Moment {
    pub seconds: f64,
    /// `None` for a single picture.
    number: Option<usize>,
}

impl Timeline {
    pub fn initial_animation(&self) -> InitialAnimation {
        let default = if self.option().is_some() { InitialAnimation::First } else { InitialAnimation::Rest };
        self.animation.clone().map_or(default, InitialAnimation::Chosen)
    }

    /// The option that chose the moments, if one did.
    pub fn option(&self) -> Option<&'static str> {
        self.time.map(|_| "--time").or(self.range.as_ref().map(|_| "--range"))
    }

    /// The seconds of the frame before a moment, or 0 before the first.
    pub fn frame_before(&self, moment: &Moment) -> f64 {
        (moment.seconds - self.fps.recip()).max(0.0)
    }

    pub fn is_sequence(&self) -> bool {
        self.range.is_some()
    }

    pub fn moments(&self) -> Result<impl ExactSizeIterator<Item = Moment>> {
        // Both ends are rounded the same way, so adjacent ranges neither share nor miss a frame. The 1e-6 absorbs
        // rounding: in f64, 0.28 * 25 is more than 7.
        let first_from = |seconds: f64| (seconds * self.fps - 1e-6).ceil() as usize;
        let numbers = self.range.as_ref().map_or(0..1, |range| first_from(range.start)..first_from(range.end));
        ensure!(!numbers.is_empty(), "the range holds no frame at {} frames a second", self.fps);
        Ok(numbers.map(|number| Moment {
            seconds: self.time.unwrap_or(number as f64 / self.fps),
            number: self.is_sequence().then_some(number),
        }))
    }
}

impl Moment {
    /// `path`, with any frame number before its extension. A stream takes all frames, one after another.
    pub fn file(&self, path: &Path) -> PathBuf {
        let Some(number) = self.number.filter(|_| Stream::at(path).is_none()) else { return path.into() };
        path.with_extension(format!("{number:05}")).with_added_extension(path.extension().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_the_frame_at_its_start_and_not_the_one_at_its_end_however_they_round() {
        let files = |range, fps| -> Vec<PathBuf> {
            let timeline = Timeline { animation: None, time: None, range: Some(range), fps };
            timeline.moments().unwrap().map(|moment| moment.file("a.b.png".as_ref())).collect()
        };
        assert_eq!(files(0.2..0.28, 25.0), ["a.b.00005.png", "a.b.00006.png"].map(PathBuf::from));
        assert_eq!(files(0.28..0.33, 25.0), ["a.b.00007.png", "a.b.00008.png"].map(PathBuf::from));
    }
}
