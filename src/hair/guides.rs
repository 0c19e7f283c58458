//! Combs a guide curve from each root: over the scalp, clear of the face, and down onto the shoulders.
//!
//! A guide is marched in small steps, and is put back at its own height over the skin after each. That
//! gives layers without any simulation, so a style looks the same on every head.

use glam::{Vec2, Vec3};

use super::clumps::clumps;
use super::comb::Comb;
use super::locks::{self, PlaceInLock};
use super::roots::Root;
use super::scalp::MIDDLE_M;
use super::style::Hang;
use super::{Scalp, Strands};
use crate::mesh::sphere_map::angles_deg;
use crate::mesh::{curve, smoothstep};

const STEP_M: f32 = 0.005;
/// The share of the way to its wanted heading that a guide turns in one step.
const TURN: f32 = 0.4;
/// For hair that ends above the shoulders, for hair that passes them, and for ropes that do.
const STIFFENING_ROUNDS: [usize; 3] = [12, 70, 160];
/// The height of a root over the skin.
const ROOT_HEIGHT_M: f32 = 0.0006;
/// Hair that is combed forward goes this far to one side for each step, or it would be a bowl cut.
const FORWARD_LEAN: f32 = 0.7;
/// Short hair keeps this much further from the skin at the nape.
const NAPE_LIFT_M: f32 = 0.005;
const WISP_LENGTH_M: f32 = 0.026;
/// The last part of a fringe's cards is too thin to count.
const FRINGE_TIPS_M: f32 = 0.008;
/// Short hair is trimmed this far beyond the hairline: over the forehead, over covered ears, and elsewhere.
const OVER_FOREHEAD_M: f32 = 0.012;
const OVER_EARS_M: f32 = 0.026;
const OVERHANG_M: f32 = 0.003;
/// Hanging hair keeps this far to each side of the nose.
const FACE_HALF_WIDTH_M: f32 = 0.066;
/// Hanging hair passes the cheeks behind this depth.
const CHEEK_M: f32 = -0.075;
/// Below this height, hair swings.
const RELEASE_M: f32 = 0.055;
/// Hair that passes the shoulders is steered to in front of the first depth, or behind the second.
const SHOULDER_M: [f32; 2] = [-0.095, -0.195];
/// Hair hangs outside a cylinder round the neck.
const NECK_M: Vec3 = Vec3::new(0.0, 0.0, -0.135);
const NECK_RADIUS_M: f32 = 0.06;
/// The innermost hair keeps this far from the clothes.
const CLOTHES_CLEARANCE_M: f32 = 0.007;

/// Where a guide goes from its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuideKind {
    /// It ends on the head, as in a short cut or a fringe.
    Short,
    /// It is held on the head, by a tie or because it is so fine.
    Held,
    /// It hangs round the neck or down the back.
    Behind,
    /// It hangs in front of a shoulder.
    InFront,
}

pub struct Guide {
    /// Evenly spaced, from the root.
    pub points: Vec<Vec3>,
    pub length_m: f32,
    pub kind: GuideKind,
    pub is_wisp: bool,
    pub is_fringe: bool,
    pub is_stray: bool,
    /// How far its root is inside the hairline.
    pub depth_m: f32,
    /// From 0 for the innermost hair to 1 for the outermost.
    pub layer: f32,
    /// The share of its length at which it begins to hang.
    pub release: f32,
    pub in_lock: PlaceInLock,
}

impl Guide {
    /// At a distance from the root.
    pub fn point(&self, along_m: f32) -> Vec3 {
        curve::linear(&self.points, along_m / self.length_m)
    }

    /// Its unit direction at a distance from the root. Beyond the tip, it is that of the tip.
    pub fn tangent(&self, along_m: f32) -> Vec3 {
        let along_m = along_m.min(self.length_m);
        (self.point(along_m + STEP_M) - self.point(along_m - STEP_M)).normalize_or(Vec3::NEG_Y)
    }
}

/// What one guide is to do.
struct Plan<'a> {
    root: Root,
    start: Vec3,
    kind: GuideKind,
    layer: f32,
    length_m: f32,
    hang: Option<&'a Hang>,
    /// The point at which it is tied.
    tie: Option<Vec3>,
    is_fringe: bool,
    /// From -1 between two short locks to 1 in the middle of one.
    crest: f32,
}

impl<'a> Comb<'a> {
    pub fn guide(&self, root: Root) -> Guide {
        let plan = self.plan(root);
        let step_m = STEP_M.min(plan.length_m / 3.0);
        let mut points = vec![plan.start];
        let mut heading = self.wanted_heading(&plan, plan.start);
        for step in 1..=(plan.length_m / step_m).round() as usize {
            let here = points[points.len() - 1];
            let (along_m, cling) = (step as f32 * step_m, self.cling(&plan, here));
            heading = heading.lerp(self.wanted_heading(&plan, here), TURN);
            let normal = self.scalp.outward(here);
            heading = (heading - normal * heading.dot(normal) * cling).normalize_or(Vec3::NEG_Y);
            let next = self.placed(&plan, here + heading * step_m, along_m, cling);
            heading = heading.lerp((next - here).normalize_or(heading), 0.5 * (1.0 - cling));
            points.push(next);
            if step >= 2 && self.is_cut_at(&plan, next) {
                break;
            }
        }
        curve::smooth(&mut points);
        let in_lock = self.gather(&plan, &mut points);
        // Hair is too stiff to kink where it lands on a shoulder. It bends before it.
        if let Some((hang, low)) = plan.hang.zip(points.iter().position(|point| point.y < 0.0)) {
            let stiffness =
                usize::from(hang.passes_shoulders()) + usize::from(self.style.strands.is_rope());
            for _ in 0..STIFFENING_ROUNDS[stiffness] {
                curve::smooth(&mut points[low..]);
            }
        }
        let points = curve::resampled(&points, points.len());
        let length_m = curve::length_m(&points);
        let release = release_of(&points).map_or(1.0, |at| at as f32 / (points.len() - 1) as f32);
        Guide {
            in_lock,
            is_stray: false,
            points,
            length_m,
            kind: plan.kind,
            is_wisp: root.is_wisp,
            is_fringe: plan.is_fringe,
            depth_m: self.depth_m(root.direction),
            layer: plan.layer,
            release,
        }
    }

    fn gather(&self, plan: &Plan, points: &mut [Vec3]) -> PlaceInLock {
        match (plan.kind, release_of(points)) {
            (GuideKind::Short, _) => {
                // Locks that stood out of the whorl would be a knot.
                let from_whorl = smoothstep(0.02, 0.055, plan.start.distance(self.whorl()));
                locks::gather_short(points, self.scalp, self.style.untidiness * from_whorl.powi(2))
            }
            (GuideKind::Behind | GuideKind::InFront, Some(release))
                if !self.style.strands.is_rope() =>
            {
                // Deep waves rise enough by themselves.
                let wave_mm = self.style.wave.map_or(0.0, |wave| wave.depth_mm);
                let rise = plan.layer * smoothstep(10.0, 2.0, wave_mm);
                locks::gather_hanging(points, self.scalp, release, rise)
            }
            _ => PlaceInLock::default(),
        }
    }

    fn plan(&self, root: Root) -> Plan<'a> {
        let (style, direction) = (self.style, root.direction);
        let start = self.scalp.skull.point(direction, ROOT_HEIGHT_M);
        let (depth_m, around_deg) = (self.depth_m(direction), angles_deg(direction).x.abs());
        let is_fringe = self.is_in_fringe(direction);
        let ties = style.ties.iter().map(|tie| self.tie_point(tie.at_deg));
        let tie = ties.min_by(|a, b| a.distance(start).total_cmp(&b.distance(start)));
        let tie = tie.filter(|_| !is_fringe);
        let hang = style.hangs.as_ref().filter(|_| tie.is_none() && !is_fringe);
        let kind = match hang {
            _ if root.is_wisp || tie.is_some() => GuideKind::Held,
            Some(hang) if around_deg < hang.in_front_deg => GuideKind::InFront,
            Some(_) => GuideKind::Behind,
            None => GuideKind::Short,
        };
        // Long hair lies over whatever grows further along its way.
        let layer = match tie {
            Some(tie) => smoothstep(0.0, 0.15, start.distance(tie)),
            None if hang.is_some() => {
                smoothstep(-0.7, 0.95, direction.y) * (0.6 + 0.4 * smoothstep(0.0, 0.04, depth_m))
            }
            None => 0.85,
        };
        let styled_m = style.length_mm.at_m(direction) * (1.0 + 0.18 * root.variation[0]);
        let length_m = if is_fringe { styled_m.max(0.13) } else { styled_m };
        Plan {
            root,
            start,
            kind,
            layer: (layer + 0.15 * root.variation[1]).clamp(0.0, 1.0),
            length_m: if root.is_wisp { length_m.min(WISP_LENGTH_M) } else { length_m },
            hang,
            tie,
            is_fringe,
            crest: clumps(start).0,
        }
    }

    /// From 0 where a guide hangs freely, to 1 where it follows the curve of the head.
    fn cling(&self, plan: &Plan, point: Vec3) -> f32 {
        match plan.hang {
            Some(_) => {
                // Before the ears it follows the temple down to the cheek.
                let direction = self.scalp.skull.direction(point);
                smoothstep(-0.15, 0.25, direction.y + 0.45 * smoothstep(0.15, 0.45, direction.z))
            }
            None => 1.0,
        }
    }

    fn wanted_heading(&self, plan: &Plan, point: Vec3) -> Vec3 {
        let style = self.style;
        let stray = plan.root.stray
            * style.untidiness
            * smoothstep(-0.01, 0.03, point.distance(plan.start));
        if plan.is_fringe {
            let swept = style.parting_mm.map_or(0.0, |parting_mm| -parting_mm / 140.0);
            // Its sides fall along the temples, to meet the hair there.
            let forward = 0.8 - 1.1 * smoothstep(0.015, 0.07, plan.start.x.abs());
            return (Vec3::new(10.0 * plan.start.x + swept, -0.8, forward) + 0.4 * stray)
                .normalize();
        }
        if let Some(tie) = plan.tie {
            let direction = self.scalp.skull.direction(point);
            // It goes over the ear, and not across it.
            let inward = Vec3::Y * smoothstep(0.006, -0.002, self.depth_m(direction));
            let toward = (tie - point).reject_from(self.scalp.outward(point)).normalize_or_zero();
            let from_front = Vec3::NEG_Z * smoothstep(0.0, 0.8, direction.z);
            let inward = inward * smoothstep(-0.6, -0.3, direction.z);
            let aside = self.parted(plan)
                * smoothstep(0.05, 0.0, point.distance(plan.start))
                * f32::from(direction.y > 0.0);
            return (toward + from_front + 0.8 * aside + inward + 0.3 * stray).normalize();
        }
        // On the skin itself, or hair that starts near the whorl would be combed straight up.
        let skull = &self.scalp.skull;
        let from_whorl =
            (skull.direction(point) - skull.direction(self.whorl())).normalize_or(Vec3::NEG_Z);
        let lean = FORWARD_LEAN * (-style.swept_back).max(0.0) * f32::from(!style.is_cropped());
        let combed =
            self.parted(plan) + Vec3::new(3.0 * plan.start.x - lean, 0.0, -style.swept_back);
        // The comb takes over on that side of the whorl where both lead the same way. On the other they
        // would cancel, and leave a tuft.
        let [behind_m, before_m] = match plan.hang {
            Some(_) => [-0.02, 0.045],
            None if style.swept_back < 0.0 => [0.005, 0.04],
            None => [-0.03, 0.0],
        };
        // Further from the whorl it takes over more slowly, or the hair would part down to the ear.
        let slowly_m = 0.6 * (plan.start.x - self.whorl().x).abs() * f32::from(plan.hang.is_none());
        let forward =
            smoothstep(behind_m - slowly_m, before_m + slowly_m, plan.start.z - self.whorl().z);
        let from_whorl =
            if plan.hang.is_some() { from_whorl.with_z(from_whorl.z.min(0.0)) } else { from_whorl };
        let on_top = from_whorl.lerp(combed.normalize_or(from_whorl), forward) + stray;
        let Some(hang) = plan.hang else {
            let at_front = smoothstep(0.55, 0.8, self.scalp.skull.direction(point).z);
            let on_top = on_top + Vec3::Y * style.swept_back * at_front;
            // The sides lean the way that the top is combed, or the two would cross in a line.
            let back = (0.3 + 0.7 * style.swept_back).min(0.6);
            let height = smoothstep(0.055, 0.135, point.y);
            let on_sides = Vec3::new(
                0.0,
                -1.0,
                -back * forward * f32::from(!style.over_ears || point.z > -0.09),
            ) + 0.6 * stray;
            return on_sides.lerp(on_top, height.max(at_front)).normalize_or(Vec3::NEG_Y);
        };
        let height = smoothstep(0.07, 0.125, point.y);
        let passes_shoulders =
            f32::from(hang.passes_shoulders()) * smoothstep(0.04, -0.05, point.y);
        let aside_m = match plan.kind {
            GuideKind::InFront => {
                (SHOULDER_M[0] + 0.012 * plan.root.variation[1] - point.z).max(0.0)
            }
            _ => (SHOULDER_M[1] - 0.015 * plan.layer - point.z).min(0.0),
        };
        let near_end = smoothstep(0.095, 0.01, point.y - self.end_m(plan, hang));
        let inward = -self.scalp.outward(point) * hang.turned_in * near_end * plan.layer;
        let steered = Vec3::Z * (14.0 * aside_m).clamp(-0.6, 0.4) * passes_shoulders;
        // Ends that turn in also curve forward, along the jaw.
        let along_jaw = Vec3::Z * hang.turned_in * near_end * smoothstep(-0.17, -0.09, point.z);
        let falling = Vec3::NEG_Y + steered + inward + along_jaw + 0.25 * stray;
        // Beside the eyes it is swept back, so that the face shows in profile too. Each lock goes a different
        // distance, or together they would make a straight edge.
        let over_fringe_m = 0.03 * smoothstep(0.02, 0.09, point.y);
        let cheek_m = CHEEK_M
            + 0.012 * plan.root.variation[0]
            + over_fringe_m * f32::from(style.fringe_mm.is_some());
        let swept = Vec3::NEG_Z
            * (22.0 * (point.z - cheek_m)).clamp(0.0, 0.9)
            * smoothstep(-0.01, 0.03, point.y);
        (falling.lerp(on_top, 0.85 * height) + swept * (1.0 - 0.6 * height))
            .normalize_or(Vec3::NEG_Y)
    }

    /// Away from the parting, or zero if there is none.
    fn parted(&self, plan: &Plan) -> Vec3 {
        let side = self.style.parting_mm.map(|parting_mm| plan.start.x - parting_mm / 1000.0);
        Vec3::X * side.map_or(0.0, f32::signum)
    }

    /// The point, moved to where its guide belongs after `along_m` of its length.
    fn placed(&self, plan: &Plan, point: Vec3, along_m: f32, cling: f32) -> Vec3 {
        let Scalp { skull, head, .. } = self.scalp;
        let is_loose = plan.hang.is_some() && !plan.root.is_wisp;
        let point = if is_loose { self.beside_face(plan, point) } else { point };
        let direction = skull.direction(point);
        let volume_m = self.volume_m(direction);
        let stiffness = if self.style.strands.is_rope() {
            1.8
        } else if is_loose {
            3.4
        } else if plan.tie.is_some() {
            2.0
        } else {
            0.7
        };
        let rise_m = (0.003 + stiffness * volume_m).min(0.45 * plan.length_m);
        let rise = 1.0 - (-along_m / rise_m).exp();
        // It lies flat round the whorl, where locks that go different ways cross.
        let from_whorl = direction.distance(skull.direction(self.whorl()));
        let mut share = (0.25 + 0.75 * plan.layer) * (0.6 + 0.4 * smoothstep(0.0, 0.6, from_whorl));
        if plan.root.is_wisp {
            share *= 0.45;
        } else if let Some(tie) = plan.tie {
            // It is drawn tight at its tie, and over the ears.
            let over_ears = smoothstep(0.025, 0.0, self.depth_m(direction)) * direction.x.powi(2);
            share *=
                (0.6 + 0.4 * smoothstep(0.01, 0.06, point.distance(tie))) * (1.0 - 0.7 * over_ears);
        } else if plan.hang.is_some() {
            // It lies close where it frames the face, or a dark gap would run down each cheek.
            let by_face = smoothstep(-0.115, -0.06, point.z) * smoothstep(0.13, 0.06, point.y);
            share *= 1.0 - 0.65 * by_face;
        } else if plan.is_fringe {
            // It falls back on to the forehead.
            share *= 0.4 + 0.5 * smoothstep(-0.02, 0.03, self.depth_m(direction));
        } else {
            // A cut tapers toward its edges. A measured outline has its own taper.
            let [least, full_from_m] =
                if self.style.outline.is_empty() { [0.25, 0.022] } else { [0.15, 0.004] };
            share *=
                least + (1.0 - least) * smoothstep(-0.025, full_from_m, self.depth_m(direction));
            share *= smoothstep(-0.15, 0.25, from_whorl);
        }
        let over_ears_m = head.radii_m.at(direction) - skull.radii_m.at(direction);
        // The nape is seen at a slant from the middle of the skull, so a height there clears the skin by less.
        let nape_m = NAPE_LIFT_M
            * smoothstep(-0.45, -0.7, direction.y)
            * f32::from(plan.kind == GuideKind::Short && !self.style.is_cropped());
        let least_m = self.style.strands.thickness_m()
            + nape_m
            + over_ears_m.max(0.0) * f32::from(is_loose || self.style.over_ears);
        let wanted_m =
            ROOT_HEIGHT_M + rise * (volume_m * share).max(least_m + 0.25 * volume_m * share);
        let above_m = skull.height_m(point) - wanted_m;
        let point = point - direction * above_m * if above_m > 0.0 { cling } else { 1.0 };
        if !is_loose {
            return point;
        }
        // The skull's field says little of the neck, which it sees edge-on.
        let from_neck = (point - NECK_M).with_y(0.0);
        let least_from_neck_m = (NECK_RADIUS_M + 1.5 * self.style.strands.thickness_m())
            * smoothstep(0.02, -0.02, point.y);
        let point = point
            + from_neck.clamp_length_min(least_from_neck_m * smoothstep(-0.14, -0.1, point.y))
            - from_neck;
        self.scalp
            .off_trunk(point, CLOTHES_CLEARANCE_M + least_m.min(0.005) + 0.5 * volume_m * share)
    }

    /// The point, moved out of an arch round the face.
    fn beside_face(&self, plan: &Plan, point: Vec3) -> Vec3 {
        const EYES_M: f32 = 0.035;
        const SQUARENESS: f32 = 2.4;
        let wave_m = self.style.wave.map_or(0.0, |wave| wave.depth_mm / 1000.0);
        let top_m = self.style.hairline.forehead_mm / 1000.0 - EYES_M - 0.002;
        // Below the jaw it may come nearer to the throat.
        let width_m = FACE_HALF_WIDTH_M + wave_m - 0.012 * smoothstep(-0.03, -0.1, point.y);
        let radii_m = Vec2::new(width_m + 0.006 * plan.root.variation[1], top_m);
        let offset = Vec2::new(point.x, (point.y - EYES_M).max(0.0));
        let within =
            (offset.abs() / radii_m).powf(SQUARENESS).element_sum().powf(SQUARENESS.recip());
        let before_ears = smoothstep(MIDDLE_M.z, MIDDLE_M.z + 0.025, point.z);
        point + (offset * (within.max(0.5).recip() - 1.0).max(0.0) * before_ears).extend(0.0)
    }

    fn is_cut_at(&self, plan: &Plan, point: Vec3) -> bool {
        let direction = self.scalp.skull.direction(point);
        match (plan.tie, plan.hang, self.style.fringe_mm) {
            _ if plan.root.is_wisp => self.depth_m(direction) < 0.0,
            (Some(tie), ..) => self.scalp.skull.point(direction, 0.0).distance(tie) < 0.008,
            (_, Some(hang), _) => point.y < self.end_m(plan, hang),
            (.., Some(fringe_mm)) if plan.is_fringe => {
                let longer_m =
                    FRINGE_TIPS_M + 7.0 * point.x * point.x + 0.003 * plan.root.variation[0];
                point.y < fringe_mm / 1000.0 - longer_m
            }
            _ => {
                let over_forehead = smoothstep(0.5, 0.8, direction.z);
                let over_ears = f32::from(self.style.over_ears)
                    * smoothstep(0.45, 0.3, (direction.z + 0.2).abs());
                let overhang_m =
                    OVERHANG_M.max(OVER_FOREHEAD_M * over_forehead).max(OVER_EARS_M * over_ears);
                // The middle of a lock is longest, so the edge is a row of points.
                let uneven = 0.3 * plan.root.stray.x
                    + (0.5 * plan.crest + 0.4 * plan.root.variation[1]) * over_forehead;
                self.depth_m(direction) < -overhang_m * (1.0 + uneven)
            }
        }
    }

    /// The height at which a hanging guide is cut. Outer hair is shorter, and so is that by the face.
    fn end_m(&self, plan: &Plan, hang: &Hang) -> f32 {
        let by_face = smoothstep(0.0, 0.8, plan.root.direction.z);
        let shorter = 0.35 * plan.layer + 0.4 * by_face + 0.3 * plan.root.variation[0];
        // Ends that turn in would land on the collar behind.
        let behind = hang.turned_in * smoothstep(0.1, -0.6, plan.root.direction.z);
        (hang.ends_mm + hang.layered_mm * shorter) / 1000.0 + 0.04 * behind
    }
}

/// The index of the first point that is low enough to swing.
fn release_of(points: &[Vec3]) -> Option<usize> {
    points.iter().position(|point| point.y < RELEASE_M)
}

impl Hang {
    fn passes_shoulders(&self) -> bool {
        self.ends_mm < -110.0
    }
}

impl Strands {
    /// How far the middle of a lock stays from the skin.
    fn thickness_m(self) -> f32 {
        match self {
            Self::Straight | Self::Coiled => 0.0,
            Self::Ringlets => 0.011,
            Self::Locs | Self::Braids => 0.004,
        }
    }
}
