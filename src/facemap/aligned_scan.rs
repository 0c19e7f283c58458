//! The scan, checked, and moved into the figure's space by its landmarks.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use super::MappingError;
use crate::landmarks::index;
use crate::mesh::{Mesh, align, colour, nearest, quantile, smoothstep, topology};
use crate::scan::FaceScan;

/// From a toddler's face to well beyond the largest adult's, over the figure's.
const SIZES: std::ops::Range<f32> = 0.5..1.8;
/// No face's landmarks lie this far from the figure's at the median.
const MAX_MISFIT_M: f32 = 0.012;
/// A quarter of the landmarks must be this near to the mesh, so half a scan will do.
const MAX_GAP_M: f32 = 0.004;
/// The scan fades out over this distance from its border.
const BORDER_M: f32 = 0.014;

pub struct AlignedScan {
    pub figure_from_scan: Affine3A,
    pub mesh: Mesh,
    pub normals: Vec<Vec3>,
    /// For each vertex: from 0 on the scan's border, where it is least sure, to 1.
    pub trust: Vec<f32>,
    /// For each vertex: what to multiply its colour by.
    pub gains: Vec<Vec3>,
    pub texture: Arc<RgbaImage>,
    pub landmarks: Vec<Vec3>,
    /// For each landmark: whether glasses or a fringe hid it, so that it may lie on them and not on the skin.
    pub hidden_landmarks: Vec<bool>,
    /// As in [`FaceScan`].
    pub irises: Option<[Option<Vec3>; 2]>,
}

impl AlignedScan {
    pub fn new(scan: &FaceScan, anchors: &[Vec3]) -> Result<Self, MappingError> {
        let inner =
            |points: &[Vec3]| index::inner_landmarks().map(|mark| points[mark]).collect::<Vec<_>>();
        let similarity = align::similarity(&inner(&scan.landmarks), &inner(anchors));
        if !SIZES.contains(&similarity.scale.recip()) {
            return Err(MappingError::Size(similarity.scale.recip()));
        }
        let figure_from_scan = similarity.affine();
        let landmarks: Vec<Vec3> =
            scan.landmarks.iter().map(|p| figure_from_scan.transform_point3(*p)).collect();
        let misfits_m =
            || landmarks.iter().zip(anchors).map(|(landmark, anchor)| landmark.distance(*anchor));
        if quantile(misfits_m(), 0.5).is_none_or(|misfit_m| misfit_m > MAX_MISFIT_M) {
            return Err(MappingError::Shape);
        }

        let mut mesh = scan.surface.mesh.clone();
        mesh.transform(figure_from_scan);
        let gap_m =
            |point: &Vec3| Some(mesh.positions[nearest(&mesh.positions, *point)?].distance(*point));
        if quantile(landmarks.iter().step_by(12).filter_map(gap_m), 0.25)
            .is_none_or(|gap_m| gap_m > MAX_GAP_M)
        {
            return Err(MappingError::Apart);
        }
        let (normals, to_border_m) =
            rayon::join(|| mesh.normals(), || topology::distances_to_border(&mesh, BORDER_M));
        let trust = to_border_m
            .into_iter()
            .map(|distance_m| smoothstep(0.0, BORDER_M, distance_m))
            .collect();
        Ok(Self {
            figure_from_scan,
            gains: vec![Vec3::ONE; normals.len()],
            mesh,
            normals,
            trust,
            texture: scan.surface.texture.clone(),
            hidden_landmarks: vec![false; landmarks.len()],
            landmarks,
            irises: scan
                .irises
                .map(|irises| irises.map(|iris| Some(figure_from_scan.transform_point3(iris?)))),
        })
    }

    /// The linear colour at a vertex.
    pub fn colour(&self, vertex: usize) -> Vec3 {
        colour::sample_texture(&self.texture, self.mesh.uvs[vertex]).truncate()
    }
}
