//! A face, cut out of a picture as a small 3D mesh. It is ready at the scan's last frame, so the reveal
//! can begin while the scan is still being finished.

use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::Preview;
use crate::capture::Frame;
use crate::landmarks::USUAL_EYE_SPAN_M;
use crate::landmarks::index::{EYES, NOSE_TIP, OUTLINE};
use crate::mesh::smoothstep;

/// The mesh is this many rings round the nose tip, each with a vertex toward each landmark of the outline.
const RINGS: usize = 12;
/// It fades out from this share of the way to the outline.
const FADE_FROM: f32 = 0.78;
/// A vertex takes its place on the face from the landmarks within about this share of the eyes' span.
const SMOOTHING: f32 = 0.09;

pub struct FaceCutOut {
    /// It is square.
    pub picture: RgbaImage,
    pub vertices: Vec<CutOutVertex>,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
pub struct CutOutVertex {
    /// From 0 to 1, across and down.
    pub in_picture: Vec2,
    /// Where the picture has what the character shows here. A mirrored picture has it on the other side.
    pub unmirrored: Vec2,
    /// In the face's frame, on a face of the usual size.
    pub on_face_m: Vec3,
    /// From 0 at the nose tip to 1 on the outline.
    pub outward: f32,
    pub opacity: f32,
}

impl FaceCutOut {
    /// Of a visitor, as their preview shows them. `pixels` are where the frame shows the `landmarks`.
    pub fn mirrored(frame: &Frame, landmarks: &[Vec3], pixels: &[Vec2]) -> Self {
        let landmarks = Vec::from_iter(landmarks.iter().map(|point| point.with_x(-point.x)));
        let places = Vec::from_iter(pixels.iter().map(|pixel| Preview::place_of(*pixel, frame)));
        let mut face = Self::new(Preview::of(frame, &[]).picture, &landmarks, &places);
        // The outline begins at the top, so each spoke's opposite is as far from the end of its ring.
        for ring in face.vertices.chunks_mut(OUTLINE.len()) {
            for spoke in 1..ring.len() {
                ring[spoke].unmirrored = ring[ring.len() - spoke].in_picture;
            }
        }
        face
    }

    /// `landmarks` are in the face's frame, and `places` say where the picture shows them, from 0 to 1.
    pub fn new(picture: RgbaImage, landmarks: &[Vec3], places: &[Vec2]) -> Self {
        let [right, left] = EYES.map(|eye| eye.outer);
        let to_usual = USUAL_EYE_SPAN_M / landmarks[right].distance(landmarks[left]);
        let smoothing = SMOOTHING * places[right].distance(places[left]);
        let on_face = |place: Vec2| {
            let weighted = landmarks.iter().zip(places).map(|(point, known)| {
                point.extend(1.0) / (place.distance_squared(*known) + smoothing * smoothing).powi(3)
            });
            let sum: glam::Vec4 = weighted.sum();
            sum.truncate() / sum.w * to_usual
        };
        let vertex = |ring: usize, edge: usize| {
            let outward = ring as f32 / RINGS as f32;
            let in_picture = places[NOSE_TIP].lerp(places[edge], outward);
            let opacity = smoothstep(1.0, FADE_FROM, outward);
            CutOutVertex {
                in_picture,
                unmirrored: in_picture,
                on_face_m: on_face(in_picture),
                outward,
                opacity,
            }
        };
        let vertices = (0..=RINGS).flat_map(|ring| OUTLINE.map(|edge| vertex(ring, edge)));
        let index =
            |ring: usize, spoke: usize| (ring * OUTLINE.len() + spoke % OUTLINE.len()) as u32;
        // The outer rings come first, so that the nose is drawn over what it hides.
        let quads =
            (0..RINGS).rev().flat_map(|ring| (0..OUTLINE.len()).map(move |spoke| (ring, spoke)));
        let triangles = quads.flat_map(|(ring, spoke)| {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(out, round)| index(ring + out, spoke + round));
            [[a, b, c], [a, c, d]]
        });
        Self { vertices: vertices.collect(), triangles: triangles.collect(), picture }
    }
}
