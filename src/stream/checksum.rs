//! Checksums that notice accidents. They are no defence against anyone.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::table::{Column, Table};

pub(super) fn mix(sum: u64, word: u64) -> u64 {
    let product = (sum ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

pub(super) fn of_bytes(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let words = words.iter().map(|word| u64::from_le_bytes(*word));
    words.chain(rest.iter().map(|&byte| byte.into())).fold(bytes.len() as u64, mix)
}

/// Ends the bytes with a checksum of them, of the library's version and of `key`.
pub(super) fn seal(mut bytes: Vec<u8>, key: u64) -> Vec<u8> {
    bytes.extend(signature(&bytes, key));
    bytes
}

/// The bytes that were [sealed](seal) with this key.
pub(super) fn unseal(sealed: &[u8], key: u64) -> Result<&[u8]> {
    match sealed.split_last_chunk() {
        Some((bytes, found)) if *found == signature(bytes, key) => Ok(bytes),
        _ => Err(Error::Task {
            reason: "the bytes are damaged, or are of another task or version of glmfit".into(),
        }),
    }
}

fn signature(bytes: &[u8], key: u64) -> [u8; 8] {
    mix(mix(of_bytes(env!("CARGO_PKG_VERSION").as_bytes()), key), of_bytes(bytes)).to_le_bytes()
}

/// The rows that a pass saw, whatever their order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    rows: usize,
    sum: u64,
}

impl Fingerprint {
    pub fn of(batch: &Table, columns: &[String]) -> Result<Self> {
        let mut rows = vec![1; batch.nrows()];
        for name in columns {
            mix_column(&mut rows, batch.column(name)?);
        }
        // One more round, or changes to the signs in the last column could cancel.
        let sum = rows.iter().map(|&row| mix(row, 1)).fold(0, u64::wrapping_add);
        Ok(Self { rows: rows.len(), sum })
    }

    pub fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.sum = self.sum.wrapping_add(other.sum);
    }

    pub fn check(self, first: Self) -> Result<()> {
        let difference = match self {
            _ if self.rows != first.rows => {
                format!("there were {} rows, and then {}", first.rows, self.rows)
            }
            _ if self.sum != first.sum => "some cells have other values".into(),
            _ => return Ok(()),
        };
        Err(Error::DataChanged { difference })
    }
}

fn mix_column(rows: &mut [u64], column: &Column) {
    if let Some(values) = column.numbers() {
        rows.iter_mut().zip(values).for_each(|(row, value)| *row = mix(*row, value.to_bits()));
        return;
    }
    let factor = column.to_factor();
    let levels: Vec<u64> = factor.levels.iter().map(|level| of_bytes(level.as_bytes())).collect();
    for (row, &code) in rows.iter_mut().zip(&factor.codes) {
        *row = mix(*row, levels.get(code as usize).copied().unwrap_or(u64::MAX));
    }
}
