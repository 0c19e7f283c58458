//! The colours of the screens and of the take-home page, of which an event chooses up to three.

use std::fmt;

use serde::Deserialize;

use crate::mesh::colour;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Srgb(pub [u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    pub background: Srgb,
    /// Of a plain button.
    pub raised: Srgb,
    pub text: Srgb,
    pub muted: Srgb,
    /// Of the button that leads on, and of icons.
    pub accent: Srgb,
    pub on_accent: Srgb,
    /// Of a warning's words.
    pub notice: Srgb,
    pub danger: Srgb,
}

impl Default for Palette {
    fn default() -> Self {
        Self::BUILT_IN
    }
}

impl Palette {
    pub const BUILT_IN: Self = Self {
        background: Srgb([24, 21, 52]),
        raised: Srgb([64, 59, 116]),
        text: Srgb([250, 248, 255]),
        muted: Srgb([203, 199, 232]),
        accent: Srgb([84, 232, 182]),
        on_accent: Srgb([24, 21, 52]),
        notice: Srgb([255, 206, 84]),
        danger: Srgb([255, 128, 128]),
    };
    /// The contrast that WCAG 2 asks of text.
    pub const TEXT_CONTRAST: f32 = 4.5;
    /// The same for large text and for controls.
    pub const LEAST_CONTRAST: f32 = 3.0;

    /// A `text` colour that could not be read is not taken, so the operator's panel is always legible.
    pub fn of(background: Srgb, accent: Srgb, text: Option<Srgb>) -> Self {
        if (background, text) == (Self::BUILT_IN.background, None) {
            return Self { accent, on_accent: accent.ink_among([background]), ..Self::BUILT_IN };
        }
        let legible = text.filter(|text| contrast(*text, background) >= Self::LEAST_CONTRAST);
        let text = legible.unwrap_or_else(|| background.ink_among([]));
        let toward_text = background.mixed(text, 0.18);
        let away_from_text = background.mixed(text.ink_among([]), 0.3);
        let raised = [(toward_text, Self::TEXT_CONTRAST), (away_from_text, Self::LEAST_CONTRAST)]
            .into_iter()
            .find(|(paper, least)| contrast(text, *paper) >= *least);
        let readable = |colours: &[Srgb]| background.first_readable(colours).unwrap_or(text);
        Self {
            background,
            raised: raised.map_or(background, |(paper, _)| paper),
            text,
            muted: readable(&[text.mixed(background, 0.2)]),
            accent,
            on_accent: accent.ink_among([background, text]),
            notice: readable(&[Self::BUILT_IN.notice, Srgb([128, 72, 0])]),
            danger: readable(&[Self::BUILT_IN.danger, Srgb([176, 16, 32])]),
        }
    }
}

impl Srgb {
    pub const WHITE: Self = Self([255; 3]);
    pub const BLACK: Self = Self([0; 3]);

    /// The first of these that is easily read on this colour, and else white or black.
    pub fn ink_among<const N: usize>(self, wanted: [Self; N]) -> Self {
        let is_dark = contrast(self, Self::WHITE) >= Palette::TEXT_CONTRAST;
        self.first_readable(&wanted).unwrap_or(if is_dark { Self::WHITE } else { Self::BLACK })
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        let mix = |from: u8, to: u8| f32::from(from) + share * (f32::from(to) - f32::from(from));
        Self([0, 1, 2].map(|channel| mix(self.0[channel], other.0[channel]).round() as u8))
    }

    fn first_readable(self, inks: &[Self]) -> Option<Self> {
        inks.iter().copied().find(|ink| contrast(*ink, self) >= Palette::TEXT_CONTRAST)
    }
}

/// WCAG 2's contrast ratio, from 1 to 21.
pub fn contrast(one: Srgb, other: Srgb) -> f32 {
    let [one, other] =
        [one, other].map(|it| colour::luminance(colour::linear_from_srgb(it.0)) + 0.05);
    one.max(other) / one.min(other)
}

impl TryFrom<String> for Srgb {
    type Error = String;

    /// As CSS writes it in hexadecimal, with or without the `#`.
    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
        match digits.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[r, g, b]) => Ok(Self([r, g, b].map(|digit| 17 * digit as u8))),
            Some(six @ [_, _, _, _, _, _]) => {
                Ok(Self([0, 2, 4].map(|at| (16 * six[at] + six[at + 1]) as u8)))
            }
            _ => Err(format!("{text:?} is not a colour; write it as in \"#1a73e8\"")),
        }
    }
}

impl fmt::Display for Srgb {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(formatter, "#{r:02x}{g:02x}{b:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_is_that_of_wcag() {
        assert!((contrast(Srgb::BLACK, Srgb::WHITE) - 21.0).abs() < 0.01);
        assert!((contrast(Srgb::WHITE, Srgb([0x76; 3])) - 4.54).abs() < 0.01);
    }

    #[test]
    fn every_word_can_be_read_whatever_colours_are_chosen() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let [background, accent, text] =
                [(); 3].map(|()| Srgb([(); 3].map(|()| random.u8(..))));
            let it = Palette::of(background, accent, (round % 2 == 0).then_some(text));
            let on_background =
                [it.text, it.muted, it.notice, it.danger].map(|ink| (ink, background));
            for (ink, paper) in
                [(it.on_accent, accent), (it.text, it.raised)].into_iter().chain(on_background)
            {
                assert!(contrast(ink, paper) >= Palette::LEAST_CONTRAST, "{ink} on {paper}");
            }
        }
    }
}
