//! Tells the sound workers what this frame of the booth sounds like.

use std::time::Instant;

use super::Kiosk;
use crate::audio::MusicPosition;

impl Kiosk {
    /// To be called once the frame is drawn. It `began` then by the real clock, which the music runs on.
    pub(super) fn update_sound(&mut self, context: &egui::Context, began: Instant) {
        let Some(sound) = &self.workers.sound else { return };
        let playback = self.viewport.visitor_playback();
        let is_morphing = playback.is_some_and(|playback| playback.morph_s.is_some());
        let now_s = context.input(|input| input.time);
        for command in self.sound_director.update(now_s, &self.flow, is_morphing) {
            sound.send(command, &self.language);
        }

        let playing = playback.filter(|_| self.viewport.is_playing(context));
        let position = playing.map(|playback| MusicPosition {
            soundtrack: playback.actor.avatar.soundtrack.clone(),
            time_s: playback.animator.show_time_s().into(),
            gain: playback.animator.show_weight,
        });
        sound.follow(position, began);
    }
}
