//! Interpolates keyframes with a monotone cubic Hermite spline.
//!
//! It never overshoots a key, and two equal keys make a hold. In exchange, its acceleration can
//! jump at a key.

use glam::Vec3;

/// A curve through keyframes, each a time in seconds and a value.
pub struct Spline {
    keys: Vec<(f32, Vec3)>,
}

impl Spline {
    /// Takes two or more keys at rising times. The curve starts and ends at rest.
    pub fn through(keys: Vec<(f32, Vec3)>) -> Self {
        Self { keys }
    }

    /// The value at a time. Before the first key and after the last, it is constant.
    pub fn at(&self, time_s: f32) -> Vec3 {
        let next = self.keys.partition_point(|key| key.0 <= time_s).clamp(1, self.keys.len() - 1);
        let ((from_s, from), (to_s, to)) = (self.keys[next - 1], self.keys[next]);
        let span_s = to_s - from_s;
        let t = ((time_s - from_s) / span_s).clamp(0.0, 1.0);
        let bow = (1.0 - t) * self.slope(next - 1) - t * self.slope(next);
        from.lerp(to, t * t * (3.0 - 2.0 * t)) + span_s * t * (1.0 - t) * bow
    }

    /// The tangent at a key: the harmonic mean of the slopes on either side, or zero if their signs
    /// differ.
    fn slope(&self, key: usize) -> Vec3 {
        let Some(&[before, here, after]) = self.keys.get(key.wrapping_sub(1)..key + 2) else {
            return Vec3::ZERO;
        };
        let chord = |from: (f32, Vec3), to: (f32, Vec3)| (to.1 - from.1) / (to.0 - from.0);
        let (into, out) = (chord(before, here), chord(here, after));
        Vec3::select((into * out).cmpgt(Vec3::ZERO), 2.0 * into * out / (into + out), Vec3::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rise_flows_through_its_keys_and_hold_does_not_overshoot() {
        let keys = [(0.0, 0.0), (1.0, 1.0), (1.5, 9.0), (3.0, 9.0)];
        let spline = Spline::through(keys.map(|(time_s, x)| (time_s, Vec3::X * x)).into());
        let values = Vec::from_iter((0..=300).map(|step| spline.at(step as f32 / 100.0).x));
        assert!(values[..=150].is_sorted());
        assert_eq!(values[100], 1.0);
        assert!(values[101] - values[99] > 0.02, "it does not stop at a key on its way");
        assert!(values[150..].iter().all(|value| (value - 9.0).abs() < 1e-5));
    }
}
