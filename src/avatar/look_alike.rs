//! Decides what a head wears, from the visitor's choices and from what the scan saw of them.

use glam::{Affine3A, Vec2, Vec3};

use super::{AvatarError, Look};
use crate::appearance::{Appearance, Frames, Head, Srgb};
use crate::catalogue::{Eyewear, Hairdo, Traits, Wardrobe};
use crate::character::NOSE_TIP_VERTEX;
use crate::facemap::{FaceFit, Likeness};
use crate::hair::{HairColour, Hairline, Hairstyle, Scalp, Strands};
use crate::headwear::{Glasses, Hat};
use crate::mesh::{colour, quantile, smoothstep};

/// Hair that is nowhere thicker than this is cropped.
const CROPPED_M: f32 = 0.0065;
/// The height of a fringe's end, and of a hairline, on any head.
const FRINGE_MM: [f32; 2] = [57.0, 82.0];
const HAIRLINE_MM: [f32; 2] = [86.0, 145.0];
/// How far short hair hangs over the hairline, and how far inside it the hair looks to begin.
const OVERHANG_MM: f32 = 13.0;
const FADE_MM: f32 = 5.0;
/// Hair that hid the ears is at least this long on the sides.
const OVER_EARS_MM: f32 = 55.0;
/// A chosen style takes the visitor's hairline only this far up, so that it does not look receded.
const HIGHEST_BORROWED_MM: f32 = 120.0;
/// A forehead that is bare to this height has its hair combed off it.
const COMBED_BACK_MM: [f32; 2] = [91.0, 99.0];

/// What is known of a visitor's head.
pub struct SeenHead<'a> {
    pub appearance: Option<&'a Appearance>,
    /// Takes the scan to the figure's size, with the nose tip at the origin.
    pub nose_from_scan: Affine3A,
    /// A colour of hair that suits the face, for when none was seen.
    pub likely_hair: Vec3,
}

/// What a head wears.
pub struct HeadLook {
    /// It is never [`Hairdo::Own`].
    pub hairdo: Hairdo,
    pub hair_colour: HairColour,
    /// For a hat or a scarf, in the place of its own.
    pub cloth_colour: Option<Vec3>,
    pub glasses: Option<Glasses>,
}

impl<'a> SeenHead<'a> {
    pub fn of(fit: &'a FaceFit, likeness: &Likeness) -> Self {
        let nose_from_figure = Affine3A::from_translation(-likeness.shape[NOSE_TIP_VERTEX]);
        Self {
            appearance: fit.appearance.as_ref(),
            nose_from_scan: nose_from_figure * likeness.figure_from_scan,
            likely_hair: likeness.tones.hair,
        }
    }

    /// Whether a look has the ears pressed in: under cloth, or with own short hair if the scan did not see
    /// them, as they are then under it or lie flat. It does not depend on the shape of the head.
    pub fn covers_ears(&self, wardrobe: &Wardrobe, look: &Look) -> Result<bool, AvatarError> {
        let hairdo = match wardrobe.hair.get(&look.hair)? {
            Hairdo::Own if self.appearance.is_some_and(has_short_hair_over_ears) => {
                return Ok(true);
            }
            Hairdo::Own => self.most_like(wardrobe, false)?,
            chosen => chosen,
        };
        Ok(matches!(hairdo, Hairdo::Scarf(_) | Hairdo::Hat(Hat { covers_ears: true, .. })))
    }

    pub fn dressed(
        &self,
        wardrobe: &Wardrobe,
        look: &Look,
        scalp: &Scalp,
    ) -> Result<HeadLook, AvatarError> {
        let hairdo = match wardrobe.hair.get(&look.hair)? {
            Hairdo::Own => self.own_hairdo(wardrobe, scalp)?,
            Hairdo::Grown(style) => Hairdo::Grown(self.with_own_hairline(style.clone())),
            chosen => chosen.clone(),
        };
        let dye = wardrobe.hair_colours.get(&look.hair_colour)?.srgb.map(colour::linear_from_srgb);
        let own_hair =
            self.appearance.and_then(|seen| seen.hair).map_or(self.likely_hair, Srgb::linear);
        let own_cloth =
            self.appearance.and_then(|seen| seen.covering).map(|worn| worn.colour.linear());
        Ok(HeadLook {
            hairdo,
            hair_colour: dye.map_or(HairColour::natural(own_hair), HairColour::plain),
            cloth_colour: dye.or(own_cloth),
            glasses: match wardrobe.glasses.get(&look.glasses)? {
                Eyewear::Own => self.own_glasses(wardrobe),
                Eyewear::None => None,
                Eyewear::Frames(frames) => Some(frames.clone()),
            },
        })
    }

    /// A scan that does not say what was on its head gets short hair.
    fn most_like<'w>(
        &self,
        wardrobe: &'w Wardrobe,
        is_cropped: bool,
    ) -> Result<&'w Hairdo, AvatarError> {
        let unknown = Appearance::default();
        let seen = self.appearance.unwrap_or(&unknown);
        let traits = Traits {
            head: Some(seen.head),
            covering: seen.covering.filter(|_| seen.head == Head::Covered).map(|worn| worn.kind),
            curl: Some(seen.curl),
            tied: Some(seen.tied),
            parted: Some(seen.parting_mm.is_some()),
            cropped: Some(is_cropped && !seen.sleek),
        };
        match wardrobe.look_alikes.iter().find(|rule| rule.when.are_all_in(&traits)) {
            Some(rule) => Ok(wardrobe.hair.get(&rule.hair)?),
            None => Ok(&Hairdo::Bare),
        }
    }

    fn own_hairdo(&self, wardrobe: &Wardrobe, scalp: &Scalp) -> Result<Hairdo, AvatarError> {
        let seen_mm = self.appearance.iter().flat_map(|seen| &seen.outline_mm);
        let outline =
            Vec::from_iter(seen_mm.map(|mm| self.nose_from_scan.transform_point3(mm / 1000.0)));
        let thickness_m = quantile(outline.iter().map(|point| scalp.skull.height_m(*point)), 0.75);
        let hairdo = self.most_like(wardrobe, thickness_m.is_some_and(|m| m < CROPPED_M))?.clone();
        Ok(match (hairdo, self.appearance) {
            (Hairdo::Grown(style), Some(seen)) => {
                Hairdo::Grown(self.fitted(Hairstyle { outline, ..style }, seen, thickness_m))
            }
            (Hairdo::Hat(hat), Some(seen)) => {
                Hairdo::Hat(hat.fitted(outline, seen.hairline_mm.map(|[mm, _]| self.height_mm(mm))))
            }
            (hairdo, _) => hairdo,
        })
    }

    fn fitted(
        &self,
        mut style: Hairstyle,
        seen: &Appearance,
        thickness_m: Option<f32>,
    ) -> Hairstyle {
        let heights_mm = seen.hairline_mm.map(|heights_mm| heights_mm.map(|mm| self.height_mm(mm)));
        style.fringe_mm = seen
            .fringe
            .then(|| heights_mm.map_or(0.0, |[mm, _]| mm).clamp(FRINGE_MM[0], FRINGE_MM[1]));
        if let Some(heights_mm) = heights_mm.filter(|_| !seen.fringe) {
            // Short hair that is combed forward grows from higher up than it ends.
            let bare = smoothstep(COMBED_BACK_MM[0], COMBED_BACK_MM[1], heights_mm[0]);
            let is_short = style.hangs.is_none()
                && style.ties.is_empty()
                && style.strands == Strands::Straight;
            let roots_mm = heights_mm
                .map(|mm| mm + OVERHANG_MM * (1.0 - bare) * f32::from(is_short) - FADE_MM);
            let [forehead_mm, temples_mm] =
                roots_mm.map(|mm| mm.clamp(HAIRLINE_MM[0], HAIRLINE_MM[1]));
            style.hairline = Hairline { forehead_mm, temples_mm, bald_crown: false };
            if is_short && style.parting_mm.is_none() {
                style.swept_back = if bare < 0.5 { -0.8 } else { 1.0 };
                let combed = bare * if seen.sleek { 1.0 } else { 0.4 };
                style.untidiness *= 1.0 - 0.7 * combed;
                style.length_mm = style.length_mm.map(|mm| mm * (1.0 + 1.3 * combed));
            }
        }
        style.hairline.bald_crown = seen.bald_crown;
        style.parting_mm =
            seen.parting_mm.map(|mm| (mm * self.scale()).clamp(-45.0, 45.0)).or(style.parting_mm);
        match &mut style.hangs {
            _ if !style.ties.is_empty() => {}
            Some(hang) => {
                let usual_mm = if seen.head == Head::Shoulder { -150.0 } else { hang.ends_mm };
                let ends_mm =
                    seen.ends_mm.map_or(usual_mm, |mm| self.height_mm(mm).clamp(-450.0, -40.0));
                hang.layered_mm *= (ends_mm / hang.ends_mm).min(1.0);
                hang.ends_mm = ends_mm;
                let longest_mm = 220.0 - ends_mm;
                style.length_mm = style.length_mm.map(|mm| mm.max(longest_mm));
            }
            // Thicker hair is longer.
            None => {
                let ratio =
                    thickness_m.map_or(1.0, |m| 1000.0 * m / style.volume_mm.top).clamp(0.45, 1.6);
                style.length_mm = style.length_mm.map(|mm| mm * ratio.sqrt());
                // The volume is now only that of the unseen back, where straight hair lies flat.
                let back =
                    if style.strands == Strands::Coiled { ratio } else { 0.6 * ratio.min(1.0) };
                style.volume_mm = style.volume_mm.map(|mm| mm * back);
                style.over_ears = has_short_hair_over_ears(seen) && ratio > 0.6 && !seen.sleek;
                if style.over_ears {
                    style.length_mm.sides = style.length_mm.sides.max(OVER_EARS_MM);
                }
            }
        }
        style
    }

    fn with_own_hairline(&self, mut style: Hairstyle) -> Hairstyle {
        let bare_forehead = self.appearance.filter(|seen| !seen.fringe && seen.hair.is_some());
        if let Some([forehead_mm, _]) = bare_forehead.and_then(|seen| seen.hairline_mm) {
            let by_mm = self.height_mm(forehead_mm).clamp(100.0, HIGHEST_BORROWED_MM)
                - style.hairline.forehead_mm;
            style.hairline.forehead_mm += by_mm;
            style.hairline.temples_mm += by_mm;
        }
        style
    }

    fn own_glasses(&self, wardrobe: &Wardrobe) -> Option<Glasses> {
        let seen = self.appearance.filter(|seen| seen.glasses)?;
        let Some(frames) = seen.frames else {
            return wardrobe.glasses.iter().find_map(|(_, eyewear)| match eyewear {
                Eyewear::Frames(first) => Some(first.clone()),
                _ => None,
            });
        };
        let Frames { lens_mm, squareness, drop_mm, rim_mm, colour } = frames.scaled(self.scale());
        Some(Glasses {
            lens_mm: lens_mm.clamp(Vec2::new(38.0, 24.0), Vec2::new(60.0, 52.0)),
            squareness: squareness.clamp(2.0, 6.0),
            flare: 0.0,
            drop_mm: drop_mm.clamp(0.0, 9.0),
            rim_mm: rim_mm.clamp(1.2, 5.0),
            srgb: colour.0,
        })
    }

    fn scale(&self) -> f32 {
        self.nose_from_scan.x_axis.length()
    }

    /// A height on the front of the scan, as one on the figure.
    fn height_mm(&self, in_scan_mm: f32) -> f32 {
        1000.0 * self.nose_from_scan.transform_point3(Vec3::new(0.0, in_scan_mm / 1000.0, -0.03)).y
    }
}

fn has_short_hair_over_ears(seen: &Appearance) -> bool {
    seen.head == Head::Short && !seen.tied && seen.ears_mm.is_none() && !seen.outline_mm.is_empty()
}
