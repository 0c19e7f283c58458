//! The pictures by which a visitor chooses: each item of the catalogue, on a blank figure.
//!
//! Drawing them all takes many seconds, so those of the built-in items are kept beside the pack. They
//! hold nothing of any visitor.

use std::collections::VecDeque;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::{ImageFormat, RgbaImage};

use super::events::{EventSender, WorkerEvent, with_causes};
use crate::avatar::{Animator, Avatar, Look};
use crate::catalogue::{self, Catalogue, Hairdo};
use crate::kiosk::choices::Choice;
use crate::scene::{Actor, ActorBuilder, FrameArea, Reveal, SceneRenderer, Shot};
use crate::visits;

const PICTURED: [Choice; 7] = [
    Choice::Hair,
    Choice::Outfit,
    Choice::Glasses,
    Choice::Build,
    Choice::Show,
    Choice::Stage,
    Choice::Accessory,
];
const SQUARE_PX: UVec2 = UVec2::splat(192);
const TALL_PX: UVec2 = UVec2::new(192, 278);
/// Builds are all drawn at one scale, so that a child is smaller, and down to about the knees.
const BUILD_ZOOM_PER_M: f32 = 1.05;
/// The picture of a show that names none is the most lively of this many moments.
const SHOW_MOMENTS: u32 = 24;

pub struct ChoicePictures {
    folder: PathBuf,
    missing: VecDeque<(Choice, String)>,
}

impl ChoicePictures {
    /// Sends the pictures that were kept, and removes those of other releases and events.
    pub fn open(catalogue: &Catalogue, pack_folder: &Path, events: &EventSender) -> Self {
        // An event may change the clothes and the show of every picture.
        let name = [&catalogue::fingerprint(), catalogue.event_id().unwrap_or_default()].concat();
        let folder = pack_folder.join("pictures").join(name);
        for other in visits::folders_in(&pack_folder.join("pictures")) {
            if other != folder && !other.ends_with(catalogue::fingerprint()) {
                drop(fs_err::remove_dir_all(other));
            }
        }
        let mut pictures = Self { folder, missing: VecDeque::new() };
        for choice in PICTURED {
            for name in choice.names(catalogue, &[]) {
                match pictures.path(catalogue, choice, &name).map(image::open) {
                    Some(Ok(kept)) => {
                        events.send(WorkerEvent::ChoicePicture(choice, name, kept.into()))
                    }
                    _ if choice.is_visitors_own(catalogue, &name) => {}
                    _ => pictures.missing.push_back((choice, name)),
                }
            }
        }
        pictures
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty()
    }

    /// An item whose picture fails is offered by its name.
    pub fn draw_next(
        &mut self,
        actors: &ActorBuilder,
        host: &Actor,
        renderer: &mut SceneRenderer,
        events: &EventSender,
    ) {
        let Some((choice, name)) = self.missing.pop_front() else { return };
        match draw(actors, host, renderer, choice, &name) {
            Ok(picture) => {
                let path = self.path(&actors.avatars.catalogue, choice, &name);
                if let Some(Err(error)) = path.map(|path| self.keep(&path, &picture)) {
                    tracing::debug!("the picture of `{name}` will be drawn again: {error}");
                }
                events.send(WorkerEvent::ChoicePicture(choice, name, picture));
            }
            Err(error) => tracing::warn!("`{name}` has no picture: {}", with_causes(&*error)),
        }
        renderer.clear();
    }

    /// None for what the operator's files may change.
    fn path(&self, catalogue: &Catalogue, choice: Choice, name: &str) -> Option<PathBuf> {
        let is_operators = match choice {
            Choice::Show if catalogue.shows.is_operators(name) => true,
            Choice::Outfit | Choice::Build | Choice::Stage | Choice::Show => {
                catalogue.wardrobe.has_operators_print()
            }
            _ => false,
        };
        (!is_operators).then(|| self.folder.join(format!("{choice:?}-{name}.png")))
    }

    fn keep(&self, path: &Path, picture: &RgbaImage) -> Result<(), Box<dyn Error>> {
        fs_err::create_dir_all(&self.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        picture.write_to(&mut draft, ImageFormat::Png)?;
        Ok(draft.persist(path).map(drop)?)
    }
}

fn draw(
    actors: &ActorBuilder,
    host: &Actor,
    renderer: &mut SceneRenderer,
    choice: Choice,
    name: &str,
) -> Result<RgbaImage, Box<dyn Error>> {
    let mut look =
        Look { playlist: host.avatar.look.playlist[..1].into(), ..host.avatar.look.clone() };
    let catalogue = &actors.avatars.catalogue;
    // No hairstyle should seem to come with a body or with glasses.
    if let Some((bare, _)) =
        catalogue.wardrobe.hair.iter().find(|(_, hairdo)| **hairdo == Hairdo::Bare)
    {
        look.hair = bare.into();
    }
    // An event's backdrop would make a small picture busy.
    if let Some((plain, _)) = catalogue.stages.iter().find(|(_, stage)| !stage.has_picture()) {
        look.stage = plain.into();
    }
    choice.choose(&mut look, name);
    let avatar = Arc::new(actors.restyled_host_avatar(&look, host)?);
    let zoomed = |zoom: f32, middle_y: f32| FrameArea {
        middle: Vec2::new(0.5, middle_y),
        size: Vec2::splat(zoom),
    };
    let (shot, size) = match choice {
        Choice::Hair => (Shot { yaw_deg: 50.0, area: zoomed(1.02, 0.48), ..Shot::FACE }, SQUARE_PX),
        Choice::Glasses => {
            (Shot { yaw_deg: 14.0, area: zoomed(2.2, 0.62), ..Shot::FACE }, SQUARE_PX)
        }
        Choice::Accessory => {
            (Shot { yaw_deg: 50.0, area: zoomed(1.7, 0.4), ..Shot::FACE }, SQUARE_PX)
        }
        Choice::Outfit => (Shot { yaw_deg: 12.0, area: zoomed(1.6, 0.6), ..Shot::BODY }, TALL_PX),
        Choice::Build => {
            let zoom = BUILD_ZOOM_PER_M * avatar.height_m;
            (Shot { yaw_deg: 8.0, area: zoomed(zoom, 1.42 - 0.44 * zoom), ..Shot::BODY }, TALL_PX)
        }
        Choice::Stage => (Shot { area: zoomed(0.8, 0.55), ..Shot::BODY }, TALL_PX),
        _ => (Shot { area: zoomed(0.98, 0.54), ..Shot::BODY }, TALL_PX),
    };
    let reveal = Reveal { colour: 0.0, ..Reveal::DONE };
    let time_s = match choice {
        Choice::Show => avatar.picture_s().unwrap_or_else(|| liveliest_moment_s(&avatar)),
        _ => 0.0,
    };
    // The best tier would take a software device more memory than a visit leaves.
    let render = if renderer.is_software() {
        SceneRenderer::render_quickly
    } else {
        SceneRenderer::render_image
    };
    Ok(render(renderer, &Animator::at(avatar.clone(), time_s), Shot { reveal, ..shot }, size)?)
}

/// When the joints are turned furthest from the stance.
fn liveliest_moment_s(avatar: &Arc<Avatar>) -> f64 {
    let mut animator = Animator::at(avatar.clone(), 0.0);
    let stance = animator.palette().to_vec();
    let moments = (1..SHOW_MOMENTS).map(|moment| {
        let time_s = avatar.duration_s() * f64::from(moment) / f64::from(SHOW_MOMENTS);
        animator.seek(time_s);
        let turns = animator
            .palette()
            .iter()
            .zip(&stance)
            .map(|(now, then)| now.y_axis.distance(then.y_axis));
        (turns.sum::<f32>(), time_s)
    });
    moments.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, time_s)| time_s)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::AvatarBuilder;
    use crate::kiosk::workers::events;
    use crate::{gpu, pack};

    #[test]
    fn pictures_are_drawn_once_and_show_a_child_smaller() {
        let (gpu, catalogue, folder) =
            (gpu::for_tests(), catalogue::for_tests(), tempfile::tempdir().unwrap());
        let avatars =
            AvatarBuilder::open(gpu, &pack::for_tests(), catalogue.clone(), folder.path());
        let actors = ActorBuilder::new(gpu, avatars.unwrap().into()).unwrap();
        let host = actors.host(&Look::for_host(catalogue)).unwrap();
        let (sender, receiver) = events::channel(|| {});
        let received = || {
            let events = std::iter::from_fn(|| receiver.try_next());
            Vec::from_iter(events.map(|event| match event {
                WorkerEvent::ChoicePicture(_, _, picture) => picture,
                _ => panic!(),
            }))
        };
        let mut pictures = ChoicePictures::open(catalogue, folder.path(), &sender);
        let count = pictures.missing.len();
        pictures.missing.retain(|(choice, name)| {
            *choice == Choice::Build && ["medium", "child"].contains(&&**name)
        });
        while !pictures.is_complete() {
            pictures.draw_next(&actors, &host, &mut SceneRenderer::new(gpu), &sender);
        }
        let drawn = received();
        // The blank figure is violet, and nothing above it is.
        let crown = |picture: &RgbaImage| {
            picture
                .enumerate_pixels()
                .find(|(_, _, pixel)| pixel[0] > pixel[1] && pixel[2] > pixel[0])
                .unwrap()
                .1
        };
        assert!(crown(&drawn[1]) > crown(&drawn[0]) + TALL_PX.y / 20);
        assert_eq!(
            ChoicePictures::open(catalogue, folder.path(), &sender).missing.len(),
            count - 2
        );
        assert!(received() == drawn);
    }
}
