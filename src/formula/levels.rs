//! The levels that a factor has learnt.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::program::{Real, text_key};
use crate::table::MISSING;

/// The code of a value that is present, but belongs to no level.
pub(super) const UNSEEN: u32 = MISSING - 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedLevel", into = "SavedLevel")]
pub(super) struct Level {
    pub label: String,
    /// The values of the variable's program that mean this level; several if levels were merged.
    pub keys: Vec<Real>,
}

/// A level that means just its own text is saved as that text.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a level")]
enum SavedLevel {
    Text(String),
    Keyed { label: String, keys: Vec<Real> },
}

impl From<Level> for SavedLevel {
    fn from(Level { label, keys }: Level) -> Self {
        if keys == [Real(text_key(&label))] {
            Self::Text(label)
        } else {
            Self::Keyed { label, keys }
        }
    }
}

impl From<SavedLevel> for Level {
    fn from(saved: SavedLevel) -> Self {
        match saved {
            SavedLevel::Text(label) => Self { keys: vec![Real(text_key(&label))], label },
            SavedLevel::Keyed { label, keys } => Self { label, keys },
        }
    }
}

impl Level {
    pub fn new(label: impl Into<String>, key: f64) -> Self {
        Self { label: label.into(), keys: vec![Real(key)] }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<Level>", into = "Vec<Level>")]
pub(super) struct Levels {
    list: Vec<Level>,
    labels: Vec<String>,
    codes: HashMap<u64, u32>,
}

/// Zero has two signs but is one key.
pub(super) fn bits(key: f64) -> u64 {
    (key + 0.0).to_bits()
}

impl Levels {
    pub fn boolean() -> Self {
        vec![Level::new("FALSE", 0.0), Level::new("TRUE", 1.0)].into()
    }

    pub fn list(&self) -> &[Level] {
        &self.list
    }

    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn code(&self, key: f64) -> u32 {
        if key.is_nan() { MISSING } else { self.codes.get(&bits(key)).copied().unwrap_or(UNSEEN) }
    }
}

impl From<Vec<Level>> for Levels {
    fn from(list: Vec<Level>) -> Self {
        let labels = list.iter().map(|level| level.label.clone()).collect();
        let codes = (list.iter().zip(0..))
            .flat_map(|(level, code)| level.keys.iter().map(move |key| (bits(key.0), code)))
            .collect();
        Self { list, labels, codes }
    }
}

impl From<Levels> for Vec<Level> {
    fn from(levels: Levels) -> Self {
        levels.list
    }
}
