//! Runs a small convolutional network on one thread.
//!
//! MediaPipe's networks are mostly depthwise convolutions of small images. Those vectorise well only
//! with the channels of a pixel side by side (NHWC), and general runtimes keep them apart (NCHW). So
//! this is several times as fast as they are, but it has only the operations of those networks.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use glam::UVec2;

use super::tensor::{BLOCK, Tensor};
use crate::pack::network::{Layer, NetworkGraph, Operation, Padding, Window};

/// A convolution computes this many pixels at a time. Their sums fill the registers of AVX2.
const TILE: usize = 6;
/// The floats from one pixel of the input to the next.
pub const INPUT_STRIDE: usize = 4;

/// A network whose weights are arranged in blocks of channels.
pub struct Model {
    graph: NetworkGraph,
    /// For each value, the last layer that reads it. Memory that is freed early is still in the
    /// cache when it is used again.
    last_readers: Vec<usize>,
}

impl Model {
    pub fn new(mut graph: NetworkGraph) -> Self {
        let mut last_readers = vec![0; graph.layers.len() + 1];
        for (index, Layer { operation, inputs }) in graph.layers.iter_mut().enumerate() {
            inputs.iter().for_each(|&value| last_readers[value] = index);
            arrange_weights(operation, inputs == &[0]);
        }
        graph.outputs.iter().for_each(|&value| last_readers[value] = usize::MAX);
        Self { graph, last_readers }
    }

    /// The outputs for an image, of which each pixel's unused floats are zero.
    pub fn run(&self, pixels: Vec<[f32; INPUT_STRIDE]>) -> Vec<Vec<f32>> {
        self.run_with(Level::new(), pixels)
    }

    /// The same with the vector instructions of `level`.
    pub fn run_with(&self, level: Level, pixels: Vec<[f32; INPUT_STRIDE]>) -> Vec<Vec<f32>> {
        let NetworkGraph { input_size, input_channels, layers, outputs } = &self.graph;
        let mut values = vec![Tensor {
            size: *input_size,
            channels: *input_channels,
            stride: INPUT_STRIDE,
            floats: pixels.into_flattened(),
        }];
        for (index, Layer { operation, inputs }) in layers.iter().enumerate() {
            let is_last_use = |value: usize| self.last_readers[value] == index;
            let first = match inputs[0] {
                value if is_last_use(value) && !inputs[1..].contains(&value) => {
                    Cow::Owned(std::mem::take(&mut values[value]))
                }
                value => Cow::Borrowed(&values[value]),
            };
            let others = Vec::from_iter(inputs[1..].iter().map(|&value| &values[value]));
            values.push(dispatch!(level, simd => apply(simd, operation, first, &others)));
            for &value in inputs.iter().filter(|&&value| is_last_use(value)) {
                values[value] = Tensor::default();
            }
        }
        outputs.iter().map(|&value| values[value].elements().collect()).collect()
    }
}

/// Pads each run of channels to the stride of the input, and interleaves each block of filters.
fn arrange_weights(operation: &mut Operation, reads_input: bool) {
    let padded = |weights: &[f32], channels: usize, stride: usize| {
        let mut padded = vec![0.0; weights.len() / channels * stride];
        for (to, from) in padded.chunks_mut(stride).zip(weights.chunks(channels)) {
            to[..channels].copy_from_slice(from);
        }
        padded
    };
    match operation {
        Operation::Convolution { window, kernel, biases } => {
            let taps = window.size.element_product() as usize;
            let channels = kernel.len() / biases.len() / taps;
            let stride = if reads_input { INPUT_STRIDE } else { channels.next_multiple_of(BLOCK) };
            let (filters, length) = (padded(kernel, channels, stride), taps * stride);
            *kernel = vec![0.0; biases.len().next_multiple_of(BLOCK) * length];
            for (filter, weights) in filters.chunks(length).enumerate() {
                let lane = &mut kernel[filter / BLOCK * BLOCK * length + filter % BLOCK..];
                lane.iter_mut().step_by(BLOCK).zip(weights).for_each(|(to, from)| *to = *from);
            }
        }
        Operation::DepthwiseConvolution { kernel, biases, .. } => {
            *kernel = padded(kernel, biases.len(), biases.len().next_multiple_of(BLOCK));
        }
        Operation::Prelu(slopes) => slopes.resize(slopes.len().next_multiple_of(BLOCK), 0.0),
        _ => {}
    }
}

#[inline(always)]
fn apply<S: Simd>(
    simd: S,
    operation: &Operation,
    first: Cow<Tensor>,
    others: &[&Tensor],
) -> Tensor {
    match operation {
        Operation::Convolution { window, kernel, biases } => {
            convolve(simd, &first.padded(window.padding, first.stride, 0.0), window, kernel, biases)
        }
        Operation::DepthwiseConvolution { window, kernel, biases } => {
            let input = first.in_blocks(window.padding, 0.0);
            convolve_depthwise(simd, &input, window, kernel.as_chunks().0, biases)
        }
        Operation::MaxPool(window) => {
            max_pool(simd, &first.in_blocks(window.padding, f32::MIN), window)
        }
        Operation::Add => {
            let mut sum = Tensor::owned_in_blocks(first);
            let other = others[0].in_blocks(Padding::default(), 0.0);
            for (sum, other) in sum.floats.iter_mut().zip(&other.floats) {
                *sum += other;
            }
            sum
        }
        Operation::Prelu(slopes) => {
            let mut result = Tensor::owned_in_blocks(first);
            let slopes = slopes.as_chunks().0.iter().cycle();
            for (block, slopes) in result.floats.as_chunks_mut().0.iter_mut().zip(slopes) {
                let value = f32x16::load_array_ref(simd, block);
                let slopes = f32x16::load_array_ref(simd, slopes);
                value.min(0.0).mul_add(slopes, value.max(0.0)).store_array(block);
            }
            result
        }
        &Operation::Pad { padding, channels } => {
            let padded = first.padded(padding, channels.next_multiple_of(BLOCK), 0.0);
            Tensor { channels, ..padded.into_owned() }
        }
        Operation::Flatten => {
            let others = others.iter().flat_map(|other| other.elements());
            let floats = Vec::from_iter(first.elements().chain(others));
            Tensor { size: UVec2::ONE, channels: floats.len(), stride: floats.len(), floats }
        }
    }
}

#[inline(always)]
fn convolve<S: Simd>(
    simd: S,
    input: &Tensor,
    window: &Window,
    kernel: &[f32],
    biases: &[f32],
) -> Tensor {
    let (mut output, corners) = input.slide(window, biases.len());
    let row_length = window.size.x as usize * input.stride;
    let used_length = row_length - input.stride + input.channels;
    let filters = kernel.as_chunks().0.chunks(row_length * window.size.y as usize);
    let biases = blocks_of(biases);
    for (corners, pixels) in
        corners.chunks(TILE).zip(output.floats.chunks_mut(TILE * output.stride))
    {
        for (block, (filters, biases)) in filters.clone().zip(&biases).enumerate() {
            let mut sums = [f32x16::load_array_ref(simd, biases); TILE];
            for (y, filters) in filters.chunks(row_length).enumerate() {
                // The last tile repeats its last pixel.
                let mut rows = [&input.floats[..used_length]; TILE];
                for (pixel, row) in rows.iter_mut().enumerate() {
                    let first = corners[pixel.min(corners.len() - 1)] + y * input.row_length();
                    *row = &input.floats[first..][..used_length];
                }
                for (index, weights) in filters[..used_length].iter().enumerate() {
                    let weights = f32x16::load_array_ref(simd, weights);
                    for pixel in 0..TILE {
                        sums[pixel] = weights.mul_add(rows[pixel][index], sums[pixel]);
                    }
                }
            }
            for (pixel, sum) in pixels.chunks_mut(output.stride).zip(sums) {
                sum.store_slice(&mut pixel[block * BLOCK..][..BLOCK]);
            }
        }
    }
    output
}

#[inline(always)]
fn convolve_depthwise<S: Simd>(
    simd: S,
    input: &Tensor,
    window: &Window,
    kernel: &[[f32; BLOCK]],
    biases: &[f32],
) -> Tensor {
    let (mut output, corners) = input.slide(window, input.channels);
    let (taps, biases) = (input.taps(window), blocks_of(biases));
    let (blocks, results) = (input.floats.as_chunks().0, output.floats.as_chunks_mut().0);
    for (corners, pixels) in corners.chunks(TILE).zip(results.chunks_mut(TILE * biases.len())) {
        for (block, bias) in biases.iter().enumerate() {
            let mut sums = [f32x16::load_array_ref(simd, bias); TILE];
            let mut firsts = [0; TILE];
            for (pixel, first) in firsts.iter_mut().enumerate() {
                *first = corners[pixel.min(corners.len() - 1)] / BLOCK + block;
            }
            for (index, tap) in taps.iter().enumerate() {
                let weights = f32x16::load_array_ref(simd, &kernel[index * biases.len() + block]);
                for pixel in 0..TILE {
                    let value = f32x16::load_array_ref(simd, &blocks[firsts[pixel] + tap / BLOCK]);
                    sums[pixel] = weights.mul_add(value, sums[pixel]);
                }
            }
            for (pixel, sum) in pixels.chunks_mut(biases.len()).zip(sums) {
                sum.store_array(&mut pixel[block]);
            }
        }
    }
    output
}

#[inline(always)]
fn max_pool<S: Simd>(simd: S, input: &Tensor, window: &Window) -> Tensor {
    let (mut output, corners) = input.slide(window, input.channels);
    let taps = input.taps(window);
    for (corner, pixel) in corners.iter().zip(output.floats.chunks_mut(output.stride)) {
        for (block, result) in pixel.as_chunks_mut().0.iter_mut().enumerate() {
            let mut most = f32x16::splat(simd, f32::MIN);
            for tap in &taps {
                let values = &input.floats[corner + tap + block * BLOCK..][..BLOCK];
                most = most.max(f32x16::from_slice(simd, values));
            }
            most.store_array(result);
        }
    }
    output
}

/// One value for each channel, padded with zeros.
fn blocks_of(values: &[f32]) -> Vec<[f32; BLOCK]> {
    let mut blocks = vec![[0.0; BLOCK]; values.len().div_ceil(BLOCK)];
    blocks.as_flattened_mut()[..values.len()].copy_from_slice(values);
    blocks
}
