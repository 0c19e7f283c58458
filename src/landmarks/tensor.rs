//! The images that pass between the layers of a network, with the channels of a pixel side by side.

use std::borrow::Cow;

use glam::UVec2;

use crate::pack::network::{Padding, Window};

/// Channels are computed this many at a time.
pub const BLOCK: usize = 16;

/// An image. The floats that follow a pixel's channels are zero.
#[derive(Clone, Default)]
pub struct Tensor {
    pub size: UVec2,
    pub channels: usize,
    /// The floats from one pixel to the next.
    pub stride: usize,
    pub floats: Vec<f32>,
}

impl Tensor {
    /// The floats from one row to the next.
    #[inline]
    pub fn row_length(&self) -> usize {
        self.size.x as usize * self.stride
    }

    /// Every channel of every pixel.
    pub fn elements(&self) -> impl Iterator<Item = f32> {
        self.floats.chunks(self.stride).flat_map(|pixel| &pixel[..self.channels]).copied()
    }

    /// The image with another stride, and with pixels of `fill` around it.
    pub fn padded(&self, padding: Padding, stride: usize, fill: f32) -> Cow<'_, Self> {
        if padding == Padding::default() && stride == self.stride {
            return Cow::Borrowed(self);
        }
        let size = padding.before + self.size + padding.after;
        let mut floats = Vec::with_capacity(size.element_product() as usize * stride);
        for (y, row) in (padding.before.y..).zip(self.floats.chunks(self.row_length())) {
            floats.resize((y * size.x + padding.before.x) as usize * stride, fill);
            if stride == self.stride {
                floats.extend_from_slice(row);
                continue;
            }
            for pixel in row.chunks(self.stride) {
                floats.extend_from_slice(&pixel[..self.channels]);
                floats.resize(floats.len() + stride - self.channels, 0.0);
            }
        }
        floats.resize(size.element_product() as usize * stride, fill);
        Cow::Owned(Self { size, channels: self.channels, stride, floats })
    }

    /// Like [`Self::padded`], with a stride of whole blocks.
    pub fn in_blocks(&self, padding: Padding, fill: f32) -> Cow<'_, Self> {
        self.padded(padding, self.channels.next_multiple_of(BLOCK), fill)
    }

    /// An image in whole blocks to compute in. It is copied only if it must be.
    pub fn owned_in_blocks(image: Cow<Self>) -> Self {
        match image.in_blocks(Padding::default(), 0.0) {
            Cow::Owned(copy) => copy,
            Cow::Borrowed(_) => image.into_owned(),
        }
    }

    /// A blank image with a pixel for each place of a window on this one, which is padded already,
    /// and the index of the window's first float at each place.
    pub fn slide(&self, window: &Window, channels: usize) -> (Self, Vec<usize>) {
        let size = (self.size - window.size) / window.stride + 1;
        let stride = channels.next_multiple_of(BLOCK);
        let floats = vec![0.0; size.element_product() as usize * stride];
        (Self { size, channels, stride, floats }, self.offsets(size, window.stride))
    }

    /// From the first float of a window to that of each of its pixels.
    pub fn taps(&self, window: &Window) -> Vec<usize> {
        self.offsets(window.size, UVec2::ONE)
    }

    fn offsets(&self, count: UVec2, step: UVec2) -> Vec<usize> {
        let mut offsets = Vec::with_capacity(count.element_product() as usize);
        for y in 0..count.y {
            let first = y * step.y * self.size.x;
            offsets.extend((0..count.x).map(|x| (first + x * step.x) as usize * self.stride));
        }
        offsets
    }
}
