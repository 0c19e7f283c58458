//! Tests scanning under the hardships of a [`Hall`].

use glam::Vec3;

use super::hall::Hall;
use super::tests::{scan_frames, turn, visitor};
use super::truth::ScanErrors;
use super::{Moment, Visitor};
use crate::landmarks::index;
use crate::mesh::{colour, nearest};
use crate::scan::{FaceScan, Outcome};

fn scan_in(hall: Hall, visitor: &Visitor, moments: &[Moment]) -> Outcome {
    scan_frames(hall.film(visitor, moments))
}

#[test]
fn calibration_is_found_and_shadows_and_highlights_come_out_of_pale_and_dark_skin() {
    for (name, gain) in [("marked", 1.0), ("dark", 2.0)] {
        let visitor = visitor(name);
        let hall = Hall { gain: Vec3::splat(gain), ..Hall::USUAL };
        let Outcome { scan, report } = scan_in(hall, &visitor, &turn());
        // The camera sees into the slit between the lips, where the true skin does not have its darkness.
        let is_skin = |point: Vec3| (point.y + 0.0275).abs() > 0.002 || point.x.abs() > 0.026;
        let errors = ScanErrors::of(&scan.unwrap().surface, visitor.head(), is_skin);
        assert!(errors.median_mm < 0.25 && errors.worst_mm < 1.5, "{name}: {errors:?}");
        assert!(errors.median_colour < 0.06 && errors.worst_colour < 0.5, "{name}: {errors:?}");

        let found = report.figures.conditions.unwrap();
        let rotation_deg = hall.rotation_deg.truncate().length();
        assert!((found.colour_rotation_deg - rotation_deg).abs() < 0.12, "{name}: {found:?}");
        assert!((found.colour_delay_ms + 33.3 * hall.lag_frames).abs() < 6.0, "{name}: {found:?}");
        assert_eq!(report.operator_advice, [""; 0], "{name}");
    }
}

/// The guide lets someone who cannot come closer be this far away.
#[test]
fn visitor_at_the_furthest_place_is_tracked_through_the_noise_there() {
    let visitor = visitor("marked");
    let further = |moment: Moment| Moment { place_m: moment.place_m.with_z(0.64), ..moment };
    let moments = Vec::from_iter(turn().into_iter().map(further));
    let Outcome { scan, report } = scan_in(Hall::USUAL, &visitor, &moments);
    assert!(report.figures.tracked_frames + 2 >= moments.len(), "{:?}", report.figures);
    let errors = ScanErrors::of(&scan.unwrap().surface, visitor.head(), |_| true);
    assert!(errors.median_mm < 0.6, "{errors:?}");
}

#[test]
fn colour_cast_comes_out_and_the_operator_hears_of_it() {
    let visitor = visitor("old");
    let cheek = |gain: Vec3| {
        let moments = Moment::through(&[(0.5, Moment::IN_PLACE)]);
        let Outcome { scan, report } = scan_in(Hall { gain, ..Hall::USUAL }, &visitor, &moments);
        let FaceScan { surface, landmarks, .. } = scan.unwrap();
        let vertex = nearest(&surface.mesh.positions, landmarks[index::CHEEKS[0]]).unwrap();
        let colour = colour::sample_texture(&surface.texture, surface.mesh.uvs[vertex]).truncate();
        (colour / colour.y, report.operator_advice)
    };
    let cast = Vec3::new(0.75, 0.85, 1.5);
    let ((plain, _), (corrected, advice)) = (cheek(Vec3::ONE), cheek(cast));
    assert!((corrected / plain).abs_diff_eq(Vec3::ONE, 0.2), "{plain} {corrected}");
    assert!(advice.iter().any(|advice| advice.contains("strongly coloured")), "{advice:?}");
}

#[test]
fn harsh_light_and_a_badly_calibrated_camera_are_not_blamed_on_the_visitor() {
    let hall = Hall {
        rotation_deg: Vec3::new(0.0, 0.9, 0.0),
        lamp_m: Vec3::new(1.3, -0.2, -0.4),
        ambient: Vec3::splat(0.06),
        ..Hall::USUAL
    };
    let report = scan_in(hall, &visitor("marked"), &turn()).report;
    assert!(report.advice.is_empty(), "{report:?}");
    for cause in ["from one side", "do not line up"] {
        assert!(report.operator_advice.iter().any(|advice| advice.contains(cause)), "{report:?}");
    }
    assert_eq!(serde_json::to_value(&report).unwrap()["quality"], "fair");
}
