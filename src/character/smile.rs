//! Softens the pack's smile. Its morphs press a sharp crease into each cheek, which on a scanned face looks
//! like a bruise. The cheek is rounded instead.

use glam::{Vec2, Vec3};

use super::{LIPS_M, NOSE_TIP_VERTEX};
use crate::mesh::smoothstep;
use crate::pack::{Figure, Morph};

/// The radii of the lips, which move as they were modelled.
const LIP_RADII_M: Vec2 = Vec2::new(0.03, 0.013);
/// So do the lower lids, from between these heights up.
const UNDER_EYES_M: [f32; 2] = [0.008, 0.02];
/// The middle of the left cheek's swelling, its radii, and how far it moves.
const CHEEK_M: Vec3 = Vec3::new(0.041, 0.0, -0.034);
const CHEEK_RADII_M: Vec3 = Vec3::new(0.027, 0.029, 0.04);
const SWELLING_M: Vec3 = Vec3::new(0.0012, 0.0015, 0.0035);
const ROUNDS: usize = 8;
/// A vertex that moves less than this is left out.
const LEAST_MOVE_M: f32 = 2e-5;

/// `side` is 1 for the left half of the smile, and -1 for the right.
pub fn reshaped(smile: &Morph, side: f32, figure: &Figure) -> Morph {
    let mirror = Vec3::ONE.with_x(side);
    let swelling = figure.positions.iter().map(|point| {
        let from_cheek =
            ((point - figure.positions[NOSE_TIP_VERTEX]) * mirror - CHEEK_M) / CHEEK_RADII_M;
        SWELLING_M * mirror * smoothstep(1.0, 0.0, from_cheek.length())
    });
    let moves = super::morphed(&Vec::from_iter(swelling), &softened(smile, figure));
    (0..).zip(moves).filter(|(_, offset)| offset.length() > LEAST_MOVE_M).collect()
}

/// Each vertex of the cheeks takes the mean of its neighbours' movements, a few times over.
fn softened(smile: &Morph, figure: &Figure) -> Morph {
    let share = |point: &Vec3| {
        let from_nose = point - figure.positions[NOSE_TIP_VERTEX];
        smoothstep(1.0, 1.3, ((from_nose.truncate() - LIPS_M) / LIP_RADII_M).length())
            * smoothstep(UNDER_EYES_M[1], UNDER_EYES_M[0], from_nose.y)
    };
    let shares = Vec::from_iter(figure.positions.iter().map(share));
    let mut moves = super::morphed(&vec![Vec3::ZERO; shares.len()], smile);
    for _ in 0..ROUNDS {
        let mut sums = Vec::from_iter(moves.iter().map(|own| own.extend(1.0)));
        for quad in &figure.skin.quads {
            let corners = quad.vertices.map(|vertex| vertex as usize);
            for (corner, next) in corners.into_iter().zip([1, 2, 3, 0]) {
                sums[corner] += moves[corners[next]].extend(1.0);
            }
        }
        for ((own, sum), share) in moves.iter_mut().zip(sums).zip(&shares) {
            *own = own.lerp(sum.truncate() / sum.w, *share);
        }
    }
    (0..).zip(moves).collect()
}

#[cfg(test)]
mod tests {
    use crate::character::morphed;

    #[test]
    fn corner_of_the_mouth_rises_as_far_and_the_cheek_is_less_creased() {
        let character = crate::character::for_tests();
        let modelled = crate::pack::for_tests().expression("mouthSmileLeft").unwrap();
        let [before, after] =
            [&modelled, &super::softened(&modelled, &character.figure)].map(|smile| {
                let head = character.skin.head.on(&morphed(character.rest(), smile));
                let plain = character.skin.head.on(character.rest());
                let rises_m = head.positions.iter().zip(&plain.positions).map(|(a, b)| a.y - b.y);
                let turns = head.normals().into_iter().zip(plain.normals());
                let on_cheek = turns.zip(character.unmorphed_head()).filter(|(_, at)| at.x > 0.04);
                let turned: f32 = on_cheek.map(|((a, b), _)| a.distance_squared(b)).sum();
                (rises_m.fold(0.0, f32::max), turned)
            });
        assert!(after.0 > 0.85 * before.0 && after.1 < 0.7 * before.1, "{before:?} {after:?}");
    }
}
