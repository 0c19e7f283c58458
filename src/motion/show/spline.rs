//! Interpolates keyframes with a monotone cubic Hermite spline.
//!
//! It never overshoots a key, and two equal keys make a hold. In exchange, its acceleration can
//! jump at a key.

use glam::Vec3;

/// A time in seconds, and some numbers.
pub type Keyframe = (f32, Vec<f32>);

/// A curve through keyframes that all have as many numbers. Without any, it is zero.
#[derive(Default)]
pub struct Spline {
    keys: Vec<Keyframe>,
    /// The tangent of each number at each key.
    slopes: Vec<Vec<f32>>,
}

impl Spline {
    /// Takes two or more keys at rising times. The curve starts and ends at rest.
    pub fn through(keys: Vec<Keyframe>) -> Self {
        let slopes =
            |key: usize| (0..keys[key].1.len()).map(|axis| slope(&keys, key, axis)).collect();
        Self { slopes: (0..keys.len()).map(slopes).collect(), keys }
    }

    /// The first `N` numbers at a time. Before the first key and after the last, they are constant.
    pub fn at<const N: usize>(&self, time_s: f32) -> [f32; N] {
        if self.keys.is_empty() {
            return [0.0; N];
        }
        let next = self.keys.partition_point(|key| key.0 <= time_s).clamp(1, self.keys.len() - 1);
        let ((from_s, from), (to_s, to)) = (&self.keys[next - 1], &self.keys[next]);
        let span_s = to_s - from_s;
        let t = ((time_s - from_s) / span_s).clamp(0.0, 1.0);
        std::array::from_fn(|axis| {
            let bow = (1.0 - t) * self.slopes[next - 1][axis] - t * self.slopes[next][axis];
            let eased = from[axis] + (to[axis] - from[axis]) * t * t * (3.0 - 2.0 * t);
            eased + span_s * t * (1.0 - t) * bow
        })
    }

    pub fn number_at(&self, time_s: f32) -> f32 {
        self.at::<1>(time_s)[0]
    }

    pub fn vector_at(&self, time_s: f32) -> Vec3 {
        self.at(time_s).into()
    }
}

/// The tangent at a key: the harmonic mean of the slopes on either side, or zero if their signs
/// differ.
fn slope(keys: &[Keyframe], key: usize, axis: usize) -> f32 {
    let Some([before, here, after]) = keys.get(key.wrapping_sub(1)..key + 2) else {
        return 0.0;
    };
    let chord = |from: &Keyframe, to: &Keyframe| (to.1[axis] - from.1[axis]) / (to.0 - from.0);
    let (into, out) = (chord(before, here), chord(here, after));
    if into * out > 0.0 { 2.0 * into * out / (into + out) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rise_flows_through_its_keys_and_hold_does_not_overshoot() {
        let keys = [(0.0, 0.0), (1.0, 1.0), (1.5, 9.0), (3.0, 9.0)];
        let spline = Spline::through(keys.map(|(time_s, x)| (time_s, vec![x])).into());
        let values = Vec::from_iter((0..=300).map(|step| spline.number_at(step as f32 / 100.0)));
        assert!(values[..=150].is_sorted());
        assert_eq!(values[100], 1.0);
        assert!(values[101] - values[99] > 0.02, "it does not stop at a key on its way");
        assert!(values[150..].iter().all(|value| (value - 9.0).abs() < 1e-5));
    }
}
