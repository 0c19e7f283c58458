//! A convolutional network, as the pack stores it. Like [`super::baked`], any change to its layout
//! needs a new `FORMAT_VERSION`.
//!
//! Values are numbered: the input is 0, and each layer's result is one more than its index.

use glam::UVec2;
use serde::{Deserialize, Serialize};

/// A network that takes one image.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NetworkGraph {
    pub input_size: UVec2,
    pub input_channels: usize,
    pub layers: Vec<Layer>,
    /// The values that it gives.
    pub outputs: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Layer {
    pub operation: Operation,
    /// The values that it reads.
    pub inputs: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Operation {
    /// The kernel is in order of filter, row, column and channel. Each filter has a bias.
    Convolution {
        window: Window,
        kernel: Vec<f32>,
        biases: Vec<f32>,
    },
    /// The kernel is in order of row, column and channel. Each channel has a bias.
    DepthwiseConvolution {
        window: Window,
        kernel: Vec<f32>,
        biases: Vec<f32>,
    },
    MaxPool(Window),
    Add,
    /// Multiplies what is negative by its channel's slope. A ReLU has the one slope of zero.
    Prelu(Vec<f32>),
    /// Adds zeros around an image, and channels of zeros up to this many.
    Pad {
        padding: Padding,
        channels: usize,
    },
    /// Lists the elements of one input after another.
    Flatten,
}

/// A window that slides over an image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Window {
    pub size: UVec2,
    pub stride: UVec2,
    pub padding: Padding,
}

/// The pixels that are added to the left and above, and to the right and below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Padding {
    pub before: UVec2,
    pub after: UVec2,
}
