//! Vector exponentials and logarithms.
//!
//! They are most of a narrow fit's time. Ordinary arguments take a short path here, twice as fast
//! under AVX2 as the general functions of `elem-simd-math`, which take every other case.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, SQRT_2};

use elem_simd_math::f64x::{u10, u35};
use fearless_simd::{Simd, f64x8, prelude::*};

use super::{Lane, Wide};

/// 1.5 × 2⁵²: adding it leaves the nearest integer in the lowest bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// ln 2 in two parts, of which the first has room to be multiplied exactly by any exponent.
const LN_2_HIGH: f64 = 45_426.0 / 65_536.0;
const LN_2_LOW: f64 = 1.428_606_820_309_417_2e-6;

#[inline(always)]
pub(super) fn exp<S: Simd>(x: Wide<S>) -> Wide<S> {
    if !x.0.abs().simd_lt(700.0).all_true() {
        return general(x, Function::Exp);
    }
    let rounded = x.constant(ROUNDER).add_product(x, x.constant(LOG2_E));
    let power = rounded - ROUNDER;
    let rest =
        x.add_product(power, x.constant(-LN_2_HIGH)).add_product(power, x.constant(-LN_2_LOW));
    let series = const {
        let (mut terms, mut index) = ([0.5; 12], 1);
        while index < terms.len() {
            terms[index] = terms[index - 1] / (index + 2) as f64;
            index += 1;
        }
        terms
    };
    let value = rest.add_product(rest * rest, polynomial(rest, series)) + 1.0;
    Wide(f64x8::from_bits(value.0.to_bits() + (rounded.0.to_bits() << 52)))
}

#[inline(always)]
pub(super) fn ln<S: Simd>(x: Wide<S>) -> Wide<S> {
    if !(x.0.simd_gt(f64::MIN_POSITIVE) & x.0.simd_lt(f64::MAX)).all_true() {
        return general(x, Function::Ln);
    }
    // x = 2^power × m, with m between √½ and √2.
    let (bits, one) = (x.0.to_bits(), 1f64.to_bits());
    let biased = (bits + (one - FRAC_1_SQRT_2.to_bits())) >> 52;
    let m = Wide(f64x8::from_bits(bits + one - (biased << 52)));
    let power = Wide(f64x8::from_bits(biased + ROUNDER.to_bits())) - (ROUNDER + 1023.0);
    twice_atanh((m - 1.0) / (m + 1.0)).add_product(power, x.constant(LN_2))
}

/// ln(1 + x) for x between 0 and 1.
#[inline(always)]
pub(super) fn ln_1p_of_fraction<S: Simd>(x: Wide<S>) -> Wide<S> {
    let halvings = x.if_below(SQRT_2 - 1.0, x.constant(0.0), x.constant(1.0));
    twice_atanh((x - halvings) / (x + (halvings + 2.0))).add_product(halvings, x.constant(LN_2))
}

/// ln((1 + s) / (1 − s)) for |s| up to 3 − 2√2.
#[inline(always)]
fn twice_atanh<S: Simd>(s: Wide<S>) -> Wide<S> {
    let series = [
        2.0 / 3.0,
        2.0 / 5.0,
        2.0 / 7.0,
        2.0 / 9.0,
        2.0 / 11.0,
        2.0 / 13.0,
        2.0 / 15.0,
        2.0 / 17.0,
        2.0 / 19.0,
        2.0 / 21.0,
    ];
    let square = s * s;
    (s + s).add_product(s * square, polynomial(square, series))
}

/// Σ cₖxᵏ for an even number of terms, as two chains that the processor runs side by side.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Wide<S>, terms: [f64; N]) -> Wide<S> {
    let square = x * x;
    let (mut even, mut odd) = (x.constant(terms[N - 2]), x.constant(terms[N - 1]));
    for pair in (0..N / 2 - 1).rev() {
        even = x.constant(terms[2 * pair]).add_product(even, square);
        odd = x.constant(terms[2 * pair + 1]).add_product(odd, square);
    }
    even.add_product(odd, x)
}

#[derive(Clone, Copy)]
pub(super) enum Function {
    Exp,
    ExpM1,
    Ln,
    Atan,
}

/// Kept out of line, so that each instruction set has one copy.
#[inline(never)]
pub(super) fn general<S: Simd>(mut x: Wide<S>, function: Function) -> Wide<S> {
    // Before AVX2, x86 would emulate the fused multiplication that these rely on.
    if const { S::f64s::LEN == 2 && !cfg!(target_arch = "aarch64") } {
        return x.each([f64::exp, f64::exp_m1, f64::ln, f64::atan][function as usize]);
    }
    let simd = x.0.token();
    simd.vectorize(
        #[inline(always)]
        || {
            for values in x.0.as_mut_slice().chunks_exact_mut(S::f64s::LEN) {
                let register = S::f64s::from_slice(simd, values);
                let register = match function {
                    Function::Exp => u10::exp(simd, register),
                    Function::ExpM1 => u10::expm1(simd, register),
                    Function::Ln => u35::log(simd, register),
                    Function::Atan => u35::atan(simd, register),
                };
                register.store_slice(values);
            }
        },
    );
    x
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::simd::vectorised;

    #[inline(always)]
    fn functions<S: Simd>(simd: S, x: f64) -> [f64; 6] {
        let x = Wide::splat(simd, x);
        [
            x.exp(),
            x.exp_m1(),
            x.abs().ln(),
            x.abs().ln_1p(),
            x.atan(),
            x.abs().at_most(1.0).ln_1p_of_fraction(),
        ]
        .map(|value| value.0[0])
    }

    #[test]
    fn vector_functions_agree_with_libm() {
        let decades = (-3200..=30).map(|tenth| 10f64.powf(f64::from(tenth) / 10.0));
        let sizes = decades.chain((1..3000).map(|step| f64::from(step) / 997.0));
        for x in sizes.flat_map(|size| [size, -size]).chain([0.0, 709.0, -745.0]) {
            let size = f64::abs(x);
            let expected = [
                libm::exp(x),
                libm::expm1(x),
                libm::log(size),
                libm::log1p(size),
                libm::atan(x),
                libm::log1p(size.min(1.0)),
            ];
            for (found, expected) in
                vectorised!(simd => functions(simd, x)).into_iter().zip(expected)
            {
                assert_relative_eq!(found, expected, max_relative = 1e-15, epsilon = 1e-320);
            }
        }
    }
}
