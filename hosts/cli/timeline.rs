//! Which moments `render` draws, and what their files are called.

use crate::{output::Stream, parse, player::InitialAnimation};
use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use farview::Choice;
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(Args)]
#[command(group = ArgGroup::new("sequence").multiple(true))]
pub struct Timeline {
    /// One of the file's animations, as `farview info` lists it [default: the first, with --time or --range]
    #[arg(long, value_name = "INDEX|NAME", help_heading = "Animation")]
    animation: Option<Choice>,
    /// The moment to draw, in seconds; past the end, the last pose holds [default: the rest pose]
    #[arg(long, value_name = "S", value_parser = parse::seconds, help_heading = "Animation")]
    #[arg(conflicts_with_all = ["range", "fps"])]
    time: Option<f64>,
    /// Draw the frames from A up to but not at B seconds, as OUT.00000.EXT and so on
    #[arg(long, value_name = "A..B", value_parser = parse::range, group = "sequence", help_heading = "Animation")]
    range: Option<Range<f64>>,
    /// Draw one full turn of the scene under still lights, as this many numbered frames that loop [default: 120]
    #[arg(long, value_name = "FRAMES", value_parser = parse::frame_count, num_args = 0..=1)]
    #[arg(default_missing_value = "120", group = "sequence", help_heading = "Animation")]
    turntable: Option<usize>,
    /// Frames a second: frame K is at K/N seconds
    #[arg(long, value_name = "N", default_value = "30", value_parser = parse::frame_rate)]
    #[arg(requires = "sequence", help_heading = "Animation")]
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

    /// The option that asks for moments of an animation, if one does. With a turntable, they are moments of the turn.
    pub fn option(&self) -> Option<&'static str> {
        let option = self.time.map(|_| "--time").or(self.range.as_ref().map(|_| "--range"));
        option.filter(|_| self.turntable.is_none())
    }

    /// How long the turntable takes for its turn, if there is one.
    pub fn turn_seconds(&self) -> Option<f64> {
        self.turntable.map(|frames| frames as f64 / self.fps)
    }

    /// The seconds of the frame before a moment. Before the first comes the last of a turn, or else time 0.
    pub fn frame_before(&self, moment: &Moment) -> f64 {
        let before = moment.seconds - self.fps.recip();
        if before >= 0.0 { before } else { self.turn_seconds().map_or(0.0, |turn| turn + before) }
    }

    pub fn is_sequence(&self) -> bool {
        self.range.is_some() || self.turntable.is_some() && self.time.is_none()
    }

    pub fn moments(&self) -> Result<impl ExactSizeIterator<Item = Moment>> {
        // Both ends are rounded the same way, so adjacent ranges neither share nor miss a frame. The 1e-6 absorbs
        // rounding: in f64, 0.28 * 25 is more than 7.
        let first_from = |seconds: f64| (seconds * self.fps - 1e-6).ceil() as usize;
        let all = if self.is_sequence() { 0..self.turntable.unwrap_or(usize::MAX) } else { 0..1 };
        let within = |range: &Range<f64>| first_from(range.start)..first_from(range.end).min(all.end);
        let numbers = self.range.as_ref().map_or(all.clone(), within);
        let of_turn = self.turn_seconds().map(|seconds| format!(" of the turn, which takes {seconds} s"));
        ensure!(
            !numbers.is_empty(),
            "the range holds no frame{} at {} frames a second",
            of_turn.unwrap_or_default(),
            self.fps
        );
        ensure!(self.turn_seconds().is_none_or(f64::is_finite), "the turn would never end at so few frames a second");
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
            let timeline = Timeline { animation: None, time: None, range: Some(range), turntable: None, fps };
            timeline.moments().unwrap().map(|moment| moment.file("a.b.png".as_ref())).collect()
        };
        assert_eq!(files(0.2..0.28, 25.0), ["a.b.00005.png", "a.b.00006.png"].map(PathBuf::from));
        assert_eq!(files(0.28..0.33, 25.0), ["a.b.00007.png", "a.b.00008.png"].map(PathBuf::from));
    }
}
