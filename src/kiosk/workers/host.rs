//! Makes the character that greets visitors, and the picture of its face for the welcome screen.

use glam::{UVec2, Vec2};

use super::events::with_causes;
use super::face_cut_out::FaceCutOut;
use super::jobs::OpenError;
use crate::avatar::{Animator, AvatarError, Look};
use crate::scene::{Actor, ActorBuilder, FrameArea, SceneRenderer, Shot};

const FACE_PX: u32 = 320;

/// A dance of an event that cannot be performed must not stop the booth, so one of its own takes its place.
pub fn actor(actors: &ActorBuilder) -> Result<Actor, AvatarError> {
    let catalogue = &actors.avatars.catalogue;
    let look = Look::for_host(catalogue);
    actors.host(&look).or_else(|error| {
        let mut playlist = catalogue.shows.names();
        playlist.retain(|name| !catalogue.shows.is_operators(name));
        playlist.truncate(1);
        let host = actors.host(&Look { playlist, ..look })?;
        tracing::warn!("the first shows are left out: {}", with_causes(&error));
        Ok(host)
    })
}

/// The host's face, as a camera would show it.
pub fn face(
    actors: &ActorBuilder,
    host: &Actor,
    renderer: &mut SceneRenderer,
) -> Result<FaceCutOut, OpenError> {
    let (animator, size) = (Animator::portrait(host.avatar.clone()), UVec2::splat(FACE_PX));
    let shot = Shot {
        area: FrameArea { middle: Vec2::new(0.5, 0.44), size: Vec2::splat(1.45) },
        ..Shot::FACE
    };
    renderer.set_actor(host);
    let picture = renderer.render_quickly(&animator, shot, size)?;
    let landmarks = actors.avatars.host_landmarks();
    let picture_from_face = shot.picture_from_face(&animator, size);
    let places = landmarks.iter().map(|point| picture_from_face.project_point3(*point).truncate());
    Ok(FaceCutOut::new(picture, &landmarks, &Vec::from_iter(places)))
}
