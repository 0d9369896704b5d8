//! A finished picture.

use std::fmt;
use std::path::Path;

use super::draw::{Chart, render};
use crate::error::{Error, Result};

/// A picture, ready to be written as SVG. `Display` gives the document.
#[derive(Clone, Debug)]
#[must_use]
pub struct Picture {
    heading: Option<String>,
    charts: Vec<Chart>,
    size: (u32, u32),
}

impl Picture {
    /// One chart on a page of the usual size.
    pub(crate) fn new(chart: Chart) -> Self {
        Self::with_size(vec![chart], (640, 440))
    }

    /// One or more charts, two to a row.
    pub(crate) fn with_size(charts: Vec<Chart>, size: (u32, u32)) -> Self {
        Self { heading: None, charts, size }
    }

    /// Replaces the title, or puts one above a picture of several panels.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        match self.charts.as_mut_slice() {
            [chart] => chart.title = title.into(),
            _ => self.heading = Some(title.into()),
        }
        self
    }

    /// Sets the width and height in pixels, each from 240 to 10,000. Text keeps its size.
    pub fn size(self, width: u32, height: u32) -> Result<Self> {
        for (what, pixels) in [("the width", width), ("the height", height)] {
            if !(240..=10_000).contains(&pixels) {
                let expected = "from 240 to 10,000 pixels";
                return Err(Error::Argument { what, value: pixels.into(), expected });
            }
        }
        Ok(Self { size: (width, height), ..self })
    }

    /// The SVG document.
    pub fn to_svg(&self) -> String {
        render(self.heading.as_deref(), &self.charts, self.size)
    }

    /// Writes the SVG document to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, self.to_svg())
            .map_err(|cause| Error::Write { path: path.to_owned(), cause })
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_svg())
    }
}
