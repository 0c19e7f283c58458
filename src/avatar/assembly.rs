//! Stands an avatar's parts on the floor at the visitor's size, and rigs them.

use glam::{Affine3A, Vec3};

use super::worn_parts::WornParts;
use super::{Avatar, AvatarBuilder, AvatarError, Look, Part, colliders};
use crate::character::Character;
use crate::motion::{Joint, Performance, Skeleton};
use crate::sway::Sway;

/// Where a dressed figure stands, and how large it is.
pub struct Placement {
    figure_from_scan: Affine3A,
    model_from_figure: Affine3A,
    scale: f32,
    /// The height of its soles in the figure's space.
    soles: f32,
    pub skeleton: Skeleton,
}

impl Placement {
    pub fn new(
        character: &Character,
        shape: &[Vec3],
        figure_from_scan: Affine3A,
        worn: &WornParts,
    ) -> Self {
        let scale = figure_from_scan.x_axis.length().recip();
        let clothes = worn.parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let soles =
            clothes.chain(&worn.bare.positions).map(|vertex| vertex.y).fold(f32::MAX, f32::min);
        let model_from_figure = Affine3A::from_scale(Vec3::splat(scale))
            * Affine3A::from_translation(Vec3::NEG_Y * soles);
        let bones = character.figure.bones.iter().zip(character.pivots(shape));
        let joints = bones.map(|(bone, pivot)| Joint {
            name: bone.name.clone(),
            parent: bone.parent,
            rest_m: model_from_figure.transform_point3(pivot),
        });
        let skeleton = Skeleton { joints: joints.collect() };
        Self { figure_from_scan, model_from_figure, scale, soles, skeleton }
    }
}

impl AvatarBuilder {
    pub(super) fn assemble(
        &self,
        look: &Look,
        shape: &[Vec3],
        placement: Placement,
        mut performance: Performance,
        mut parts: Vec<Part>,
        worn: WornParts,
    ) -> Result<Avatar, AvatarError> {
        let character = &self.character;
        let Placement { figure_from_scan, model_from_figure, scale, soles, skeleton } = placement;
        parts.extend(worn.parts);
        self.occlusion.of(character, &self.catalogue, look)?.apply(&mut parts);
        for part in &mut parts {
            part.resize(model_from_figure);
        }
        let mut rigs = worn.rigs;
        for rig in &mut rigs {
            for joint in rig.chains_m.iter_mut().flatten() {
                *joint = model_from_figure.transform_point3(*joint);
            }
            rig.radius_m *= scale;
            rig.max_swing_m *= scale;
        }

        let solid = parts.iter().filter(|part| part.role.is_solid() && !part.sways(&skeleton));
        let mut solid =
            Vec::from_iter(solid.flat_map(|part| part.surface.mesh.positions.iter().copied()));
        // The thighs under a skirt are not drawn, but the skirt must clear them.
        let hips_m = skeleton.joints[character.bone("Hips")?].rest_m.y;
        let skin = character.skin_vertices().into_iter();
        let skin = skin.map(|vertex| model_from_figure.transform_point3(shape[vertex as usize]));
        solid.extend(skin.filter(|point| point.y < hips_m));
        let specs = &self.catalogue.colliders;
        let colliders = colliders::fitted(specs, character, shape, model_from_figure, &solid)?;
        let crown = character
            .skin_vertices()
            .into_iter()
            .map(|vertex| shape[vertex as usize].y)
            .fold(f32::MIN, f32::max);
        let height_m = (crown - soles) * scale;
        let vertices = parts.iter().flat_map(|part| &part.surface.mesh.positions);
        let hair_height_m = vertices.map(|vertex| vertex.y - height_m).fold(0.0, f32::max);
        let obstacles = colliders::obstacles(specs, &colliders, &solid, &rigs, hair_height_m);
        performance.keep_arms_clear(&skeleton, &obstacles)?;
        let [hips, left_foot, left_toes, right_foot, right_toes] =
            ["Hips", "LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"]
                .map(|name| character.bone(name));
        Ok(Avatar {
            look: look.clone(),
            live: None,
            badge: self.badge.clone(),
            intermediates: None,
            parts,
            model_from_face: model_from_figure * figure_from_scan,
            scale,
            height_m,
            hair_height_m,
            ground_joints: [hips?, left_foot?, left_toes?, right_foot?, right_toes?],
            twist_joints: character.twist_joints.clone(),
            stage: self.catalogue.stages.get(&look.stage)?.clone(),
            neck_joints: [character.bone("Neck")?, character.head_bone],
            spine_joints: [character.bone("Spine1")?, character.bone("Spine2")?],
            soundtrack: self.catalogue.music.soundtrack(&look.playlist, &performance).into(),
            performance,
            sway: Sway::new(&rigs, colliders, skeleton.joints.len(), scale),
            skeleton,
        })
    }
}
