//! One loop of an avatar's playlist, with its hair and its face, sampled into keyframes.
//!
//! The body repeats, but the hair and the idle face do not. So the show is played a little past its end,
//! and that part fades into its beginning. The face fades at the end instead, because many programs show the
//! first keyframe as a still, where it must not be in a blink. The last keyframe is then the first again.

use std::sync::Arc;

use glam::{Affine3A, FloatExt, Quat, Vec3};

use crate::avatar::{Animator, Avatar};
use crate::character::Expression;
use crate::mesh::smoothstep;
use crate::motion::Joint;

const RATE_HZ: f64 = 30.0;
/// The length of that fade, which is about one swing of long hair.
const FADE_KEYS: usize = 30;
/// The face returns to its first key more quickly.
const FACE_FADE_KEYS: usize = 12;

#[derive(Clone)]
pub struct Keyframe {
    pub time_s: f32,
    /// Of each of the avatar's bones, in its parent's axes.
    pub rotations: Vec<Quat>,
    pub hips_m: Vec3,
    pub expression: Expression,
    /// The skinning matrices that were sampled, before any fade.
    pub palette: Vec<Affine3A>,
}

/// There are at least two, at equal intervals. The loop may be shorter than the playlist.
pub fn of_loop(avatar: &Arc<Avatar>, length_s: f64) -> Vec<Keyframe> {
    let last = ((length_s * RATE_HZ).round() as usize).max(1);
    let (bones, mut animator) = (avatar.bones(), Animator::at(avatar.clone(), 0.0));
    let fade = FADE_KEYS.min(last);
    let mut keys = Vec::from_iter((0..last + fade).map(|key| {
        let time_s = length_s * key as f64 / last as f64;
        animator.seek(time_s);
        Keyframe::of(&animator, &bones, time_s as f32)
    }));
    let past_end = keys.split_off(last);
    for (index, (key, later)) in keys.iter_mut().zip(&past_end).enumerate() {
        key.move_toward(later, smoothstep(fade as f32, 0.0, index as f32));
    }
    let first = keys[0].expression;
    for (index, key) in keys.iter_mut().rev().take(FACE_FADE_KEYS).enumerate() {
        let share = smoothstep(FACE_FADE_KEYS as f32, -1.0, index as f32);
        for (own, first) in key.expression.0.iter_mut().zip(first.0) {
            *own = own.lerp(first, share);
        }
    }
    keys.push(Keyframe { time_s: past_end[0].time_s, ..keys[0].clone() });
    // Of a rotation's two quaternions, take the one near the last, for programs that do not check.
    for key in 1..keys.len() {
        for bone in 0..bones.len() {
            if keys[key - 1].rotations[bone].dot(keys[key].rotations[bone]) < 0.0 {
                keys[key].rotations[bone] = -keys[key].rotations[bone];
            }
        }
    }
    keys
}

impl Keyframe {
    fn of(animator: &Animator, bones: &[Joint], time_s: f32) -> Self {
        let palette = animator.palette();
        let rotation = |(bone, own): (&Joint, &Affine3A)| {
            let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| palette[parent]);
            Quat::from_mat3a(&(parent.matrix3.transpose() * own.matrix3)).normalize()
        };
        Self {
            time_s,
            rotations: bones.iter().zip(palette).map(rotation).collect(),
            hips_m: palette[0].transform_point3(bones[0].rest_m),
            expression: *animator.expression(),
            palette: palette.into(),
        }
    }

    fn move_toward(&mut self, other: &Self, share: f32) {
        for (own, theirs) in self.rotations.iter_mut().zip(&other.rotations) {
            *own = own.lerp(*theirs, share);
        }
        self.hips_m = self.hips_m.lerp(other.hips_m, share);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::{Blending, Look};
    use crate::character::Blendshape::EyeBlinkLeft;

    #[test]
    fn first_keyframe_has_open_eyes_wherever_the_loop_ends() {
        let builder = crate::avatar::builder_for_tests();
        let look = Look { hair: "none".into(), ..Look::default_in(&builder.catalogue) };
        let avatar =
            Arc::new(builder.build(&builder.fit_host().unwrap(), &look, Blending::Live).unwrap());
        let blink = |key: &&Keyframe| key.expression[EyeBlinkLeft] > 0.5;
        let blink_s = of_loop(&avatar, 4.0).iter().find(blink).unwrap().time_s;
        let keys = of_loop(&avatar, blink_s.into());
        assert_eq!([0, keys.len() - 1].map(|key| keys[key].expression[EyeBlinkLeft]), [0.0; 2]);
    }
}
