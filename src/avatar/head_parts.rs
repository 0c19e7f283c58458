//! Puts hair, a beard, a hat and glasses on a head, and rigs them.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::look_alike::{HeadLook, SeenHead};
use super::worn_parts::WornParts;
use super::{AvatarBuilder, AvatarError, Look, Part, Role, rigs};
use crate::catalogue::{Catalogue, Hairdo};
use crate::character::{Character, Eyeball, Influence, NOSE_TIP_VERTEX};
use crate::facemap::{Beard, FaceFit, Likeness};
use crate::hair::{self, BeardRoot, Binding, HairColour, Headpiece, Scalp, ScalpTint};
use crate::landmarks::index::{LOWER_BROWS, UPPER_BROWS};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Mesh, MorphDelta, colour};

/// One head, and all that is known of it.
pub struct HeadDresser<'a> {
    pub character: &'a Character,
    pub catalogue: &'a Catalogue,
    pub shape: &'a [Vec3],
    /// The skin of the head, on that shape.
    pub head: &'a Part,
    pub eyeballs: [Eyeball; 2],
    pub seen: SeenHead<'a>,
    pub beard: Option<&'a Beard>,
    /// The colour of brows, if the skin has none.
    pub missing_brows: Option<Vec3>,
}

impl<'a> HeadDresser<'a> {
    pub fn new(
        builder: &'a AvatarBuilder,
        fit: &'a FaceFit,
        likeness: &'a Likeness,
        head: &'a Part,
    ) -> Self {
        Self {
            character: &builder.character,
            catalogue: &builder.catalogue,
            shape: &likeness.shape,
            head,
            eyeballs: likeness.eyeballs,
            seen: SeenHead::of(fit, likeness),
            beard: fit.beard.as_ref(),
            missing_brows: fit.missing_brows,
        }
    }

    /// Adds to what is worn already. Returns what to paint on the scalp.
    pub fn dress(
        &self,
        look: &Look,
        worn: &mut WornParts,
    ) -> Result<Option<ScalpTint>, AvatarError> {
        let nose_tip = self.shape[NOSE_TIP_VERTEX];
        let (mut head, mut trunk) =
            (self.head.surface.mesh.clone(), worn.bare.piece.at(worn.bare.positions.clone()));
        for part in worn.parts.iter().filter(|part| part.role == Role::Clothes) {
            trunk.append(&part.surface.mesh);
        }
        trunk.append(&head);
        for mesh in [&mut head, &mut trunk] {
            mesh.transform(Affine3A::from_translation(-nose_tip));
        }
        let rest = self.character.unmorphed_head();
        let scalp = Scalp::new(&head, rest, &trunk);
        let wanted = self.seen.dressed(&self.catalogue.wardrobe, look, &scalp)?;
        let (pieces, on_face) = rayon::join(
            || self.headpieces(&wanted, &scalp),
            || {
                [
                    self.beard(&head, rest).map(|beard| (Role::Hair, beard)),
                    self.brows(&scalp).map(|brows| (Role::Brows, brows)),
                ]
            },
        );
        for (role, piece) in pieces.into_iter().chain(on_face.into_iter().flatten()) {
            self.add(role, piece, nose_tip, worn)?;
        }
        Ok(match &wanted.hairdo {
            Hairdo::Grown(style) => Some(ScalpTint::of(style, wanted.hair_colour.mean)),
            // Hair that was seen shows under a hat. None is invented.
            Hairdo::Hat(_) => self
                .seen
                .appearance
                .and_then(|seen| seen.hair)
                .map(|own| ScalpTint::under_hat(own.linear())),
            _ => None,
        })
    }

    fn headpieces(&self, wanted: &HeadLook, scalp: &Scalp) -> Vec<(Role, Headpiece)> {
        let dye = |srgb: [u8; 3]| wanted.cloth_colour.unwrap_or(colour::linear_from_srgb(srgb));
        let pieces = match &wanted.hairdo {
            Hairdo::Own | Hairdo::Bare => Vec::new(),
            Hairdo::Grown(style) => hair::grow(style, scalp, wanted.hair_colour),
            Hairdo::Hat(hat) => hat.make(scalp, dye(hat.srgb)),
            Hairdo::Scarf(scarf) => scarf.make(scalp, dye(scarf.srgb)),
        };
        let role =
            if matches!(wanted.hairdo, Hairdo::Grown(_)) { Role::Hair } else { Role::Headwear };
        let eyeballs = self
            .eyeballs
            .map(|ball| Eyeball { centre: ball.centre - self.shape[NOSE_TIP_VERTEX], ..ball });
        let glasses =
            wanted.glasses.iter().map(|glasses| (Role::Glasses, glasses.make(scalp, &eyeballs)));
        pieces.into_iter().map(|piece| (role, piece)).chain(glasses).collect()
    }

    fn beard(&self, head: &Mesh, rest: &[Vec3]) -> Option<Headpiece> {
        let Beard { densities, colour } = self.beard?;
        let root = |vertex: usize| BeardRoot {
            unmorphed: rest[vertex],
            normal: self.head.normals[vertex],
            density: densities[vertex],
        };
        hair::grow_beard(
            head,
            &Vec::from_iter((0..rest.len()).map(root)),
            HairColour::natural(*colour),
        )
    }

    fn brows(&self, scalp: &Scalp) -> Option<Headpiece> {
        let colour = self.missing_brows?;
        let place = |mark: usize| {
            self.character.anchors.one_on(mark, self.shape) - self.shape[NOSE_TIP_VERTEX]
        };
        let edges =
            [0, 1].map(|side| [UPPER_BROWS[side], LOWER_BROWS[side]].map(|edge| edge.map(place)));
        Some(hair::grow_brows(scalp, edges, colour))
    }

    fn add(
        &self,
        role: Role,
        piece: Headpiece,
        nose_tip: Vec3,
        worn: &mut WornParts,
    ) -> Result<(), AvatarError> {
        let Headpiece {
            mut surface,
            material,
            normal_map,
            normals,
            openness,
            bindings,
            rigs,
            levels,
            strips,
        } = piece;
        surface.mesh.transform(Affine3A::from_translation(nose_tip));
        let mut placed = Vec::new();
        for mut rig in rigs {
            rig.chains_m.iter_mut().flatten().for_each(|joint| *joint += nose_tip);
            let first_bone = worn.next_bone(self.character);
            placed.push((worn.rigs.len(), first_bone));
            worn.rigs.push(rigs::with_chains(
                self.character,
                self.catalogue,
                &rig.name,
                rig.chains_m,
                first_bone,
            )?);
        }
        let [neck, chest] = [self.character.bone("Neck")?, self.character.bone("Spine2")?];
        let influence = |(point, binding): (&Vec3, &Binding)| {
            let carried = self.carried(binding, [self.character.head_bone, neck, chest]);
            match binding.rig.filter(|(_, freedom)| *freedom > 0.0) {
                Some((rig, freedom)) => {
                    let (rig, first_bone) = placed[rig];
                    rigs::between_chains(
                        &worn.rigs[rig].chains_m,
                        *point,
                        carried,
                        first_bone,
                        freedom,
                    )
                }
                None => carried,
            }
        };
        let influences = surface
            .mesh
            .positions
            .par_iter()
            .zip(&bindings)
            .with_min_len(512)
            .map(influence)
            .collect();
        let material = *self.catalogue.materials.get(material)?;
        worn.parts.push(Part {
            normal_map: normal_map.map(super::NormalMap::Plain),
            occlusion: openness.into_iter().map(Occlusion::even).collect(),
            morph_targets: self.morph_targets(&bindings),
            levels,
            strips,
            ..Part::with_normals(role, surface, normals, material, influences)
        });
        Ok(())
    }

    /// The skin weights without any sway. `bones` are the head, the neck and the chest.
    fn carried(&self, binding: &Binding, bones: [usize; 3]) -> Influence {
        if let Some((vertex, 1.0..)) = binding.skin {
            return self.head.influences[vertex];
        }
        let (down, up) = (binding.on_trunk, 1.0 - binding.on_trunk);
        match down {
            0.0 => Influence::only(bones[0]),
            _ => Influence::strongest(bones.map(|bone| bone as u8).into_iter().zip([
                up * up,
                2.0 * up * down,
                down * down,
            ])),
        }
    }

    /// Those of the skin that its vertices follow, or none if they follow none.
    fn morph_targets(&self, bindings: &[Binding]) -> Vec<Vec<MorphDelta>> {
        let followers = bindings
            .iter()
            .enumerate()
            .filter_map(|(vertex, binding)| Some((vertex, binding.skin?)));
        let followers = Vec::from_iter(followers);
        let followed = |target: &Vec<MorphDelta>| {
            let delta = |&(vertex, (skin, share)): &(usize, (usize, f32))| {
                let found =
                    target[target.binary_search_by_key(&skin, |delta| delta.vertex).ok()?];
                Some(MorphDelta {
                    vertex,
                    position: found.position * share,
                    normal: found.normal * share,
                })
            };
            followers.iter().filter_map(delta).collect()
        };
        self.head.morph_targets.par_iter().filter(|_| !followers.is_empty()).map(followed).collect()
    }
}

/// Takes the shine off the skin that has hair painted on it.
pub fn dull_under_hair(
    character: &Character,
    head: &mut Part,
    roots: Option<&ScalpTint>,
    beard: Option<&Beard>,
) {
    let vertices = head.finish.par_iter_mut().zip(character.unmorphed_head()).enumerate();
    vertices.for_each(|(vertex, (finish, point))| {
        let scalp = roots.map_or(0.0, |roots| roots.cover(*point));
        let cover = scalp.max(beard.map_or(0.0, |beard| beard.densities[vertex]));
        finish.x = finish.x * (1.0 - cover) - cover;
    });
}
