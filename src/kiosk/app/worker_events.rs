//! Passes each of the workers' events on to the flow, a screen or the next worker.

use super::{Kiosk, ScannedVisitor};
use crate::kiosk::flow::{FlowEvent, State, VisitEvent, VisitId};
use crate::kiosk::paint::texture;
use crate::kiosk::ui::operator::OperatorPanel;
use crate::kiosk::workers::{AvatarRequest, ExportStatus, HostPoses, StorageRequest, WorkerEvent};
use crate::visits::Terms;

impl Kiosk {
    pub(super) fn on_worker_event(&mut self, event: WorkerEvent, context: &egui::Context) {
        match event {
            WorkerEvent::Flow(event) => {
                match &event {
                    FlowEvent::CameraLost(fault) => self.camera_fault = Some(fault.clone()),
                    FlowEvent::CameraBack => self.camera_fault = None,
                    _ => {}
                }
                self.update_flow(|flow| flow.handle(event));
            }
            WorkerEvent::LastFrame(visit, ..)
            | WorkerEvent::Pose(visit, _)
            | WorkerEvent::Scanned(visit, _)
            | WorkerEvent::Avatar(visit, _)
            | WorkerEvent::Drafted(visit, ..)
                if !self.may_hold_face(visit) => {}
            WorkerEvent::LastFrame(_, face, arrived) => {
                self.viewport.set_visitor_face(context, face);
                self.timing.note_last_frame(arrived);
            }
            WorkerEvent::Pose(_, live) => {
                if self.viewport.see(live.pose) && *self.flow.state() != State::Saving {
                    self.timing.note_pose(live.arrived);
                }
            }
            WorkerEvent::Scanned(visit, scan) => {
                let is_head_covered = scan.is_head_covered();
                self.scanned = ScannedVisitor { rest: scan.rest, is_head_covered };
                self.scan_advice.clone_from(&scan.operator_advice);
                self.workers.avatar.send(AvatarRequest::Build(visit, scan));
            }
            WorkerEvent::Avatar(visit, actor) => {
                if *self.flow.state() == State::Building {
                    self.look.clone_from(&actor.avatar.look);
                    self.visitor_ui.reset_look_editor();
                }
                if let Some(sound) = &self.workers.sound {
                    sound.prepare(&actor.avatar.soundtrack);
                }
                self.timing.note_avatar();
                self.viewport.set_visitor(actor, self.scanned.rest);
                self.update_flow(|flow| {
                    flow.handle(FlowEvent::Visit(visit, VisitEvent::AvatarBuilt))
                });
            }
            WorkerEvent::Drafted(visit, draft, portrait) => {
                self.viewport.set_portrait(texture(context, "portrait", &portrait));
                let terms = Box::new(Terms::new(&self.settings, &self.catalogue, &self.language));
                self.workers.storage.send(StorageRequest::Keep(visit, draft, terms));
            }
            WorkerEvent::Host(host) => self.viewport.set_host(host),
            WorkerEvent::WarmUp(host) => self.viewport.warm_up(&host),
            WorkerEvent::WarmedUp => self.is_warmed_up = true,
            WorkerEvent::RestyledHost(host) => {
                if self.operator_panel.as_ref().is_some_and(OperatorPanel::shows_sway) {
                    self.viewport.show_instead(host);
                }
            }
            WorkerEvent::KeptAvatar(code, actor) => {
                let panel = self.operator_panel.as_mut();
                if let Some(actor) = panel.and_then(|panel| panel.receive_avatar(&code, actor)) {
                    self.viewport.show_instead(actor);
                }
            }
            WorkerEvent::Catalogue(catalogue) => self.next_catalogue = Some(catalogue),
            WorkerEvent::HostFace(face) => self.viewport.set_host_face(context, face),
            WorkerEvent::HostPoses(HostPoses(atlas)) => {
                self.camera_view.demonstrator.atlas = Some(texture(context, "host poses", &atlas))
            }
            WorkerEvent::ChoicePicture(choice, name, picture) => {
                let texture = texture(context, &name, &picture);
                self.choice_pictures.insert((choice, name), texture);
            }
            WorkerEvent::AvatarsReady { styles } => {
                self.load_fonts();
                self.styles = styles;
                self.update_flow(|flow| flow.handle(FlowEvent::InOrder));
            }
            WorkerEvent::SettingsSaved(settings) => {
                if let Some(sound) = &self.workers.sound
                    && settings.volume != self.settings.volume
                {
                    sound.set_volume(settings.volume.0);
                }
                self.settings = settings;
            }
            WorkerEvent::WhiteSheet(outcome) if self.is_measuring_sheet => {
                self.finish_sheet(outcome)
            }
            WorkerEvent::WhiteSheet(_) => {}
            WorkerEvent::Operator(reply) => {
                if let Some(panel) = &mut self.operator_panel {
                    panel.receive(reply, context);
                }
            }
            WorkerEvent::Export(status) => {
                if let (Some(panel), ExportStatus::Finished(_)) =
                    (&mut self.operator_panel, &status)
                {
                    panel.set_outcome(None);
                }
                self.export = Some(status);
            }
        }
    }

    /// A scan or avatar that arrives for any other visit is dropped.
    fn may_hold_face(&self, visit: VisitId) -> bool {
        visit == self.flow.visit() && self.flow.state().holds_face()
    }
}
