//! Step 3: chooses one match for each fragment, by a Viterbi search.
//!
//! The path has the least sum of matching costs and transition costs, so a worse match is accepted
//! if it joins its neighbours better.

use super::matching::FragmentMatch;
use crate::motion::MotionError;

/// With a seed, each match's cost is raised by a random share of itself, up to this. That reorders
/// the good matches without ever favouring one that is several times worse.
const VARIETY: f32 = 1.0;
/// The penalty for a match that a better path has used, in rad² s. It is larger than any real cost.
const REUSE_PENALTY: f32 = 100.0;

/// Which of the best paths to take.
#[derive(Clone, Copy, Debug)]
pub enum PathChoice {
    /// The path of this rank, counting from 1. Each is the best path that avoids the moments of
    /// mocap used by those before it. The true second-best path would differ from the best by only
    /// a few frames in one fragment, which nobody could see.
    Ranked(usize),
    /// One of the nearly best paths, chosen by this seed.
    Seeded(u64),
}

/// One cell of the Viterbi trellis: the cheapest path that ends at a match.
#[derive(Clone, Copy)]
struct TrellisCell {
    cost: f64,
    /// The back-pointer: the index of the match that this path uses for the previous fragment.
    previous: usize,
}

impl PathChoice {
    /// Chooses one match for each fragment. `joins[fragment][to][from]` is the cost of a transition
    /// at the end of a fragment. The `matches` are left with the costs that this choice gave them.
    pub(super) fn path(
        self,
        matches: &mut [Vec<FragmentMatch>],
        joins: &[Vec<Vec<f32>>],
        frame_s: f32,
    ) -> Result<Vec<FragmentMatch>, MotionError> {
        let rank = match self {
            Self::Ranked(rank) => rank,
            Self::Seeded(seed) => {
                let mut random = fastrand::Rng::with_seed(seed);
                for candidate in matches.iter_mut().flatten() {
                    candidate.cost *= 1.0 + VARIETY * random.f32();
                }
                1
            }
        };
        let mut found = 0;
        loop {
            let path = cheapest_path(matches, joins).ok_or(MotionError::TooLittleMocap)?;
            if path.iter().all(|chosen| chosen.cost >= REUSE_PENALTY) {
                return Err(MotionError::TooFewPaths(found));
            }
            found += 1;
            if found >= rank {
                return Ok(path);
            }
            for (candidates, chosen) in matches.iter_mut().zip(&path) {
                let taken = candidates
                    .iter_mut()
                    .filter(|candidate| candidate.is_same_moment(chosen, frame_s));
                for candidate in taken {
                    candidate.cost += REUSE_PENALTY;
                }
            }
        }
    }
}

/// The path with the least total cost, or `None` if a fragment has no match.
fn cheapest_path(
    matches: &[Vec<FragmentMatch>],
    joins: &[Vec<Vec<f32>>],
) -> Option<Vec<FragmentMatch>> {
    let mut trellis: Vec<Vec<TrellisCell>> = Vec::with_capacity(matches.len());
    for (fragment, candidates) in matches.iter().enumerate() {
        let cell_for = |(to, candidate): (usize, &FragmentMatch)| {
            let joined =
                trellis.last().map_or(Some(TrellisCell { cost: 0.0, previous: 0 }), |before| {
                    cheapest(
                        before
                            .iter()
                            .zip(&joins[fragment - 1][to])
                            .map(|(cell, join)| cell.cost + f64::from(*join)),
                    )
                })?;
            Some(TrellisCell { cost: joined.cost + f64::from(candidate.cost), ..joined })
        };
        trellis.push(candidates.iter().enumerate().map(cell_for).collect::<Option<_>>()?);
    }

    let mut choice = cheapest(trellis.last()?.iter().map(|cell| cell.cost))?.previous;
    let mut path = Vec::with_capacity(matches.len());
    for (candidates, cells) in matches.iter().zip(&trellis).rev() {
        path.push(candidates[choice]);
        choice = cells[choice].previous;
    }
    path.reverse();
    Some(path)
}

fn cheapest(costs: impl Iterator<Item = f64>) -> Option<TrellisCell> {
    costs
        .enumerate()
        .map(|(previous, cost)| TrellisCell { cost, previous })
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
}

#[cfg(test)]
mod tests {
    use super::super::fragments::FrameSpan;
    use super::*;

    /// The clip chosen for each fragment, where a change of clip costs `join`.
    fn clips(costs: &[[f32; 2]], join: f32, rank: usize) -> Result<Vec<usize>, MotionError> {
        let span = FrameSpan { start: 0, end: 1 };
        let candidate = |(clip, &cost)| FragmentMatch { fragment: span, clip, source: span, cost };
        let mut matches =
            Vec::from_iter(costs.iter().map(|row| row.iter().enumerate().map(candidate).collect()));
        let joins = vec![vec![vec![0.0, join], vec![join, 0.0]]; costs.len() - 1];
        Ok(PathChoice::Ranked(rank)
            .path(&mut matches, &joins, 0.1)?
            .iter()
            .map(|chosen| chosen.clip)
            .collect())
    }

    #[test]
    fn worse_match_is_taken_to_spare_a_bad_join() {
        let costs = [[1.0, 2.0], [5.0, 1.0], [1.0, 2.0]];
        assert_eq!(clips(&costs, 0.0, 1).unwrap(), [0, 1, 0]);
        assert_eq!(clips(&costs, 3.0, 1).unwrap(), [1, 1, 1]);
        assert_eq!(clips(&costs, 3.0, 2).unwrap(), [0, 0, 0]);
        assert!(matches!(clips(&costs, 3.0, 3), Err(MotionError::TooFewPaths(2))));
    }
}
