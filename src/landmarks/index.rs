//! Names for the numbered landmarks of MediaPipe's face mesh.
//!
//! In each pair, the face's own right comes first. An unmirrored image shows that side on the left.

/// The number of landmarks.
pub const COUNT: usize = 468;

pub const NOSE_TIP: usize = 4;
pub const UNDER_NOSE: usize = 2;
pub const BETWEEN_BROWS: usize = 9;
pub const FOREHEAD: usize = 151;
pub const UNDER_LIP: usize = 200;
pub const CHIN: usize = 152;
/// Below the corners of the mouth, halfway to the jaw.
pub const BESIDE_CHIN: [usize; 2] = [211, 431];
pub const MOUTH_CORNERS: [usize; 2] = [61, 291];
pub const BROWS: [usize; 2] = [105, 334];
/// The upper edge of each brow, from its outer end to its inner end.
pub const UPPER_BROWS: [[usize; 5]; 2] = [[70, 63, 105, 66, 107], [300, 293, 334, 296, 336]];
/// The lower edges, in the same order.
pub const LOWER_BROWS: [[usize; 5]; 2] = [[46, 53, 52, 65, 55], [276, 283, 282, 295, 285]];
pub const CHEEKS: [usize; 2] = [50, 280];
/// The edges where the lips meet, from the right corner of the mouth to the left.
pub const INNER_UPPER_LIP: [usize; 11] = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308];
pub const INNER_LOWER_LIP: [usize; 11] = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308];
/// The outer edge of the lips: over the top from the right corner, and back along the bottom.
pub const OUTER_LIPS: [usize; 20] =
    [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146];
/// Lines across the upper lip and then the lower one, from where they meet to the middle of the lip.
#[rustfmt::skip]
pub const LIP_COLUMNS: [[usize; 3]; 18] = [
    [191, 183, 184], [80, 42, 74], [81, 41, 73], [82, 38, 72], [13, 12, 11], [312, 268, 302],
    [311, 271, 303], [310, 272, 304], [415, 407, 408],
    [95, 96, 77], [88, 89, 90], [178, 179, 180], [87, 86, 85], [14, 15, 16], [317, 316, 315],
    [402, 403, 404], [318, 319, 320], [324, 325, 307],
];

/// The landmarks around one eye.
#[derive(Clone, Copy)]
pub struct Eye {
    /// The corner nearer to the ear.
    pub outer: usize,
    /// The corner nearer to the nose.
    pub inner: usize,
    /// The points between the corners, from the outer to the inner.
    pub upper_lid: [usize; 7],
    /// These are in the same order.
    pub lower_lid: [usize; 7],
}

impl Eye {
    /// Every point around its opening.
    pub fn rim(&self) -> impl Iterator<Item = usize> + use<> {
        [self.outer, self.inner].into_iter().chain(self.upper_lid).chain(self.lower_lid)
    }
}

/// The right eye, then the left.
pub const EYES: [Eye; 2] = [
    Eye {
        outer: 33,
        inner: 133,
        upper_lid: [246, 161, 160, 159, 158, 157, 173],
        lower_lid: [7, 163, 144, 145, 153, 154, 155],
    },
    Eye {
        outer: 263,
        inner: 362,
        upper_lid: [466, 388, 387, 386, 385, 384, 398],
        lower_lid: [249, 390, 373, 374, 380, 381, 382],
    },
];

/// The face's outline. These lie on its silhouette, so they slide as the head turns.
pub const OUTLINE: [usize; 36] = [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377, 152,
    148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
];

/// The landmarks that mark a feature, and not merely the edge of what the camera saw.
pub fn inner_landmarks() -> impl Iterator<Item = usize> {
    (0..COUNT).filter(|mark| !OUTLINE.contains(mark))
}
