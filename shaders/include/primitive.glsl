// A triangle as shading loads it, and the surface at a point of it. EXTENDED adds the material extensions.

struct Surface {
    vec3 position;
    vec3 barycentrics; // of its triangle's three corners
    float view_depth;
    vec3 to_eye;
    vec3 face_normal; // of the flat triangle, on the side that is seen
    vec3 normal;
    vec3 bulge; // from the flat triangle to the smooth surface that its vertex normals describe
    float detail_error; // how far this level of detail may be from the full-detail mesh
    bool is_unlit;
    vec3 albedo;
    float alpha;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emission;
#ifdef EXTENDED
    float ior;
    vec3 f0; // of the dielectric
    float specular;
    float coat;
    float coat_roughness;
    vec3 coat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    vec3 thickness; // along each of the world's axes, which the object's scale may stretch unevenly
    float film;
    vec3 film_reflectance;
    float anisotropy;
    vec3 anisotropy_direction; // the direction of greatest roughness
#endif
};

struct Triangle {
    vec3 start;
    vec3 u;
    vec3 v;
    vec3 normal;
    vec3 dual_u; // a point's offset from `start`, dotted with these two, gives the barycentrics of corners 1 and 2
    vec3 dual_v;
};

// Transforms a triangle to relative positions. A line or a point is treated as a flat strip that faces the ray.
Triangle make_triangle(mat4x3 transform, mat3 corners, bool has_face, vec3 ray) {
    Triangle t;
    t.start = transform * vec4(corners[0], 1.0);
    // Edges are taken in the mesh's frame, so a small triangle keeps its shape far from the view.
    t.u = mat3(transform) * (corners[1] - corners[0]);
    t.v = mat3(transform) * (corners[2] - corners[0]);
    if (!has_face) {
        vec3 along = normalize_or(t.u, vec3(0.0));
        t.normal = normalize_or(along * dot(along, ray) - ray, -normalize(ray));
        t.dual_u = along / max(length(t.u), 1e-30);
        t.dual_v = vec3(0.0);
        return t;
    }
    vec3 area = cross(t.u, t.v);
    t.normal = normalize_or(area, vec3(0.0, 1.0, 0.0));
    float inverse_area = 1.0 / max(dot(area, t.normal), 1e-35);
    t.dual_u = cross(t.v, t.normal) * inverse_area;
    t.dual_v = cross(t.normal, t.u) * inverse_area;
    return t;
}

vec2 barycentrics_of(Triangle t, vec3 offset) {
    return vec2(dot(offset, t.dual_u), dot(offset, t.dual_v));
}

vec4 interpolate(Mesh mesh, uint first, uvec3 vertices, vec3 barycentrics) {
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) sum += ARRAY(vec4_table, mesh.storage)[first + vertices[i]] * barycentrics[i];
    return sum;
}

// Everything that is loaded for one triangle, and is the same for all its pixels.
struct Primitive {
    Mesh mesh;
    Material material;
    uint slot;
    uint material_slot;
    mat4x3 transform;
    float handedness;
    bool is_simplified;
    uvec3 vertices;
    mat3 corners;
    mat3 normals; // along the world's axes; of unit length, or 0
};

// Sets what all of an instance's triangles share.
void load_object(uint slot, Instance instance, mat4x3 transform, inout Primitive p) {
    p.mesh = meshes[instance.mesh];
    p.material = materials[instance.material];
    p.slot = slot;
    p.material_slot = instance.material;
    p.transform = transform;
    p.handedness = (instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0;
}

// Sets the rest.
void load_triangle(uint triangle, inout Primitive p) {
    p.is_simplified = triangle >= p.mesh.own_triangles;
    p.vertices = ARRAY(uvec3_table, p.mesh.storage)[p.mesh.triangles + triangle];
    mat3 linear = mat3(p.transform);
    // The matrix is normalised first, so that the cofactors of a very large or small scale stay in range.
    mat3 normal_matrix = cofactor(linear * (1.0 / max_of(abs(linear[0]) + abs(linear[1]) + abs(linear[2]))));
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 normal = p.mesh.normals == NONE
            ? vec3(0.0)
            : ARRAY(vec3_table, p.mesh.storage)[p.mesh.normals + p.vertices[i]];
        p.corners[i] = ARRAY(vec3_table, p.mesh.storage)[p.mesh.positions + p.vertices[i]];
        p.normals[i] = normalize_or(normal_matrix * normal * p.handedness, vec3(0.0));
    }
}

Primitive load_primitive(Hit hit, Instance instance, mat4x3 transform) {
    Primitive p;
    load_object(hit.slot, instance, transform, p);
    load_triangle(hit.triangle, p);
    return p;
}
