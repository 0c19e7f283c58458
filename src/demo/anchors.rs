//! Makes `assets/anchors.json`: where the landmark network puts its points on the unmorphed head.
//!
//! The anchors are model-labelled. Any bias that the network has here, it also has on a visitor's
//! face, so the two match better than true anatomy would. `UPDATE_ANCHORS=1 cargo test anchors`
//! writes them.

use glam::Vec3;

use super::camera::SimulatedCamera;
use super::{Moment, Visitor, VisitorSpec};
use crate::landmarks::{FaceTracker, Landmarker, index};
use crate::mesh::{centroid, nearest};

/// The landmarks of the unmorphed head, relative to its nose tip.
fn measure() -> Vec<Vec3> {
    let plain =
        VisitorSpec { morphs: [].into(), hair: None, marked: false, ..VisitorSpec::default() };
    let visitor = Visitor::for_tests(&plain);
    let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
    let mut camera = SimulatedCamera::without_depth_noise();
    let observations = [0.38, 0.4, 0.42, 0.44, 0.46, 0.48].map(|distance_m| {
        let moment = Moment::at(Vec3::new(-0.015, 0.02, distance_m));
        let frame = camera.render(&visitor.pose(&moment), 1.0);
        let face = FaceTracker::default().follow(&landmarker, &frame).unwrap();
        let depth_from_colour = frame.calibration.colour_from_depth.inverse();
        let from_nose = |point: &Vec3| depth_from_colour.transform_point3(*point) - moment.place_m;
        face.points
            .iter()
            .map(|point| from_nose(point) * Vec3::new(1.0, -1.0, -1.0))
            .collect::<Vec<_>>()
    });
    let means: Vec<Vec3> =
        (0..index::COUNT).map(|i| centroid(observations.iter().map(|s| s[i]))).collect();
    // The head is symmetric but the lighting is not, so average each point with its mirror image.
    let mirrored: Vec<Vec3> = means.iter().map(|point| point.with_x(-point.x)).collect();
    means
        .iter()
        .map(|point| point.midpoint(mirrored[nearest(&mirrored, *point).unwrap()]))
        .collect()
}

#[test]
fn anchors_are_where_the_network_puts_them() {
    let measured = measure();
    if std::env::var_os("UPDATE_ANCHORS").is_some() {
        let rows: Vec<_> = measured.iter().map(|point| format!("{:.1}", *point * 1000.0)).collect();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/anchors.json");
        return std::fs::write(path, format!("{{\"points_mm\": [\n{}\n]}}\n", rows.join(",\n")))
            .unwrap();
    }
    let character = crate::character::for_tests();
    let stored = character.anchors.on(character.rest());
    assert_eq!(stored.len(), index::COUNT);
    let errors_m = stored.iter().zip(measured).map(|(a, b)| a.distance(b + character.nose_tip()));
    assert!(errors_m.sum::<f32>() / (index::COUNT as f32) < 0.0003);
}
