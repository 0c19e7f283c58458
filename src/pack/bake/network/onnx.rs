//! Writes ONNX models.
//!
//! Only the messages and fields of `onnx.proto` that a converted network needs are declared, with
//! their field numbers, so no protobuf compiler is needed.

use prost::Message;

const IR_VERSION: i64 = 8;
const OPSET_VERSION: i64 = 13;

#[derive(Message)]
struct ModelProto {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, optional, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, optional, tag = "8")]
    opset_import: Option<OperatorSetIdProto>,
}

#[derive(Message)]
struct OperatorSetIdProto {
    #[prost(int64, tag = "2")]
    version: i64,
}

/// A network that is being built.
#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<NodeProto>,
    #[prost(message, repeated, tag = "5")]
    initializers: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<ValueInfoProto>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<ValueInfoProto>,
}

#[derive(Message)]
struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, tag = "2")]
    output: String,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

/// A named parameter of a node.
#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    int: Option<i64>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
struct TensorProto {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

#[derive(Message)]
struct ValueInfoProto {
    #[prost(string, tag = "1")]
    name: String,
}

impl Attribute {
    pub fn integer(name: &str, value: i64) -> Self {
        const INT: i32 = 2;
        Self { name: name.into(), int: Some(value), ints: Vec::new(), kind: INT }
    }

    pub fn integers(name: &str, values: &[i64]) -> Self {
        const INTS: i32 = 7;
        Self { name: name.into(), int: None, ints: values.to_vec(), kind: INTS }
    }
}

/// Each method that adds a value returns its name.
impl Graph {
    /// Adds an input to the network.
    pub fn input(&mut self) -> String {
        let name = format!("input{}", self.inputs.len());
        self.inputs.push(ValueInfoProto { name: name.clone() });
        name
    }

    /// Marks a value as an output of the network.
    pub fn output(&mut self, name: String) {
        self.outputs.push(ValueInfoProto { name });
    }

    /// Adds an operator with one output.
    pub fn node(
        &mut self,
        op_type: &str,
        inputs: Vec<String>,
        attributes: Vec<Attribute>,
    ) -> String {
        let output = format!("value{}", self.nodes.len());
        self.nodes.push(NodeProto {
            inputs,
            output: output.clone(),
            op_type: op_type.into(),
            attributes,
        });
        output
    }

    /// Adds a constant tensor of floats.
    pub fn floats(&mut self, dims: &[i64], values: &[f32]) -> String {
        const FLOAT: i32 = 1;
        self.constant(dims, FLOAT, bytemuck::cast_slice(values))
    }

    /// Adds a constant vector of integers.
    pub fn integers(&mut self, values: &[i64]) -> String {
        const INT64: i32 = 7;
        self.constant(&[values.len() as i64], INT64, bytemuck::cast_slice(values))
    }

    fn constant(&mut self, dims: &[i64], data_type: i32, bytes: &[u8]) -> String {
        let name = format!("constant{}", self.initializers.len());
        let (dims, raw_data) = (dims.to_vec(), bytes.to_vec());
        self.initializers.push(TensorProto { dims, data_type, name: name.clone(), raw_data });
        name
    }

    /// Encodes the graph as an ONNX file.
    pub fn into_model(self) -> Vec<u8> {
        let opset_import = Some(OperatorSetIdProto { version: OPSET_VERSION });
        ModelProto { ir_version: IR_VERSION, graph: Some(self), opset_import }.encode_to_vec()
    }
}
