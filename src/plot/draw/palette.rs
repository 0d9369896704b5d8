//! Colours that stay distinct under the common kinds of colour blindness (Okabe and Ito).

pub(crate) use plotters::style::RGBColor as Colour;

pub(crate) const BLUE: Colour = Colour(0x00, 0x72, 0xB2);
pub(crate) const VERMILION: Colour = Colour(0xD5, 0x5E, 0x00);
pub(crate) const INK: Colour = Colour(0x22, 0x22, 0x22);
pub(crate) const GREY: Colour = Colour(0x77, 0x77, 0x77);
pub(crate) const PALE_GREY: Colour = Colour(0xC4, 0xC4, 0xC4);
pub(crate) const GRID: Colour = Colour(0xEB, 0xEB, 0xEB);
pub(crate) const WHITE: Colour = Colour(0xFF, 0xFF, 0xFF);

/// For lines that must be told apart. The palette's yellow is too faint on white.
pub(crate) const SERIES: [Colour; 7] = [
    BLUE,
    VERMILION,
    Colour(0x00, 0x9E, 0x73),
    Colour(0xCC, 0x79, 0xA7),
    Colour(0xE6, 0x9F, 0x00),
    Colour(0x56, 0xB4, 0xE9),
    INK,
];

/// The colour thinned with white: 0 gives white, and 1 the colour itself.
pub(crate) fn tint(colour: Colour, strength: f64) -> Colour {
    let mix = |channel: u8| (255.0 - strength * f64::from(255 - channel)).round() as u8;
    Colour(mix(colour.0), mix(colour.1), mix(colour.2))
}
