//! Parses the keywords of a call with the command line's own definitions. Python has spelt them as options.

use crate::{labels::LabelOptions, options::PictureOptions};
use clap::{Parser, error::ErrorKind};
use pyo3::{
    PyResult,
    exceptions::{PyTypeError, PyValueError},
};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, color = clap::ColorChoice::Never)]
pub struct Keywords {
    #[command(flatten)]
    pub picture: PictureOptions,
    #[command(flatten)]
    pub labels: LabelOptions,
}

impl Keywords {
    /// `name` is what messages call the scene.
    pub fn of(name: &str, options: &[String]) -> PyResult<Self> {
        let arguments = options.iter().map(String::as_str).chain(["--", name]);
        Self::try_parse_from(arguments).map_err(|error| {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            let cause = Vec::from_iter(cause.lines().map(str::trim)).join(" ").replace("'--", "'");
            if error.kind() == ErrorKind::UnknownArgument {
                PyTypeError::new_err(cause)
            } else {
                PyValueError::new_err(cause)
            }
        })
    }
}
