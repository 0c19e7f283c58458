//! Assembles an avatar's parts in the figure's space: skin, eyes, hair and clothes.

use std::collections::HashSet;
use std::sync::Arc;

use image::RgbaImage;

use super::{AvatarError, Look, Material, Part, hair};
use crate::character::wardrobe::WARDROBE;
use crate::character::{Character, Eyeball, Influence, Piece};
use crate::facemap::{self, Likeness};
use crate::mesh::{Mesh, Surface, colour};
use crate::sway::Chain;

pub fn parts(
    character: &Character,
    likeness: Likeness,
    look: &Look,
) -> Result<(Vec<Part>, Vec<Chain>), AvatarError> {
    let Likeness { shape, head, texture, inside, eyeballs, tones, .. } = likeness;
    let (figure, skin) = (&character.figure, &character.skin);
    let solid = |name: &str, mesh: Mesh, texture: RgbaImage| Surface {
        name: name.into(),
        mesh,
        texture: Arc::new(texture),
        cut_out: false,
    };
    let skinned = |surface: Surface, piece: &Piece, material: Material, of_head: bool| Part {
        surface,
        material,
        influences: piece.points.influences(figure),
        of_head,
    };
    let on_head = |surface: Surface, material: Material, of_head: bool| Part {
        influences: vec![Influence::only(character.head_bone()); surface.mesh.positions.len()],
        surface,
        material,
        of_head,
    };

    // Deep in the mouth and the sockets there is little light.
    let flesh = RgbaImage::from_pixel(
        1,
        1,
        colour::opaque(tones.skin[1] * glam::vec3(0.55, 0.3, 0.3)).into(),
    );
    let eyes =
        solid("eyes", Eyeball::mesh(&eyeballs), Eyeball::texture(tones.iris, tones.eye_white));
    let mut parts = vec![
        skinned(solid("head", head, texture), &skin.head, Material::Skin, true),
        skinned(solid("inside", inside, flesh), &skin.inside, Material::Skin, true),
        on_head(eyes, Material::Eye, true),
    ];

    let mut hidden = HashSet::new();
    for (garment, number) in WARDROBE.outfit(&look.outfit)?.pieces.iter().zip(1..) {
        let worn = character.wear(garment)?;
        parts.push(skinned(
            worn.surface(&format!("clothes{number}"), &shape, false),
            &worn.piece,
            Material::Cloth,
            false,
        ));
        hidden.extend(worn.hides);
    }
    let body = skin.body(figure, &hidden);
    let mesh = body.on(&shape);
    let texture = mesh.used_part_of(&facemap::body_texture(character, &tones));
    parts.push(skinned(solid("body", mesh, texture), &body, Material::Skin, false));

    let (style, mut chains) = (WARDROBE.hair(&look.hair)?, Vec::new());
    for (garment, number) in style.pieces.iter().zip(1..) {
        let worn = character.wear(garment)?;
        let mut part =
            on_head(worn.surface(&format!("hair{number}"), &shape, true), Material::Hair, false);
        chains.extend(hair::rig(character, &worn.piece, &style.chains, &mut part));
        parts.push(part);
    }
    Ok((parts, chains))
}
