/* Ranks and DPUs apart from sets. A slice is a chip of a rank, and a member is a DPU of a chip. */
#ifndef HPCSIM_DPU_MANAGEMENT_H
#define HPCSIM_DPU_MANAGEMENT_H

#include "dpu.h"
#include "dpu_description.h"

HPCSIM_DPU_API struct dpu_set_t dpu_set_from_rank(struct dpu_rank_t **rank);
HPCSIM_DPU_API struct dpu_set_t dpu_set_from_dpu(struct dpu_t *dpu);
HPCSIM_DPU_API struct dpu_rank_t *dpu_rank_from_set(struct dpu_set_t set);
HPCSIM_DPU_API struct dpu_t *dpu_from_set(struct dpu_set_t set);

HPCSIM_DPU_API struct dpu_t *dpu_get(struct dpu_rank_t *rank, dpu_slice_id_t slice, dpu_member_id_t member);
HPCSIM_DPU_API struct dpu_rank_t *dpu_get_rank(struct dpu_t *dpu);
HPCSIM_DPU_API dpu_id_t dpu_get_id(struct dpu_t *dpu);
HPCSIM_DPU_API dpu_id_t dpu_get_rank_id(struct dpu_rank_t *rank);
HPCSIM_DPU_API dpu_slice_id_t dpu_get_slice_id(struct dpu_t *dpu);
HPCSIM_DPU_API dpu_member_id_t dpu_get_member_id(struct dpu_t *dpu);
HPCSIM_DPU_API bool dpu_is_enabled(struct dpu_t *dpu);
HPCSIM_DPU_API int dpu_get_rank_numa_node(struct dpu_rank_t *rank);

HPCSIM_DPU_API dpu_description_t dpu_get_description(struct dpu_rank_t *rank);
HPCSIM_DPU_API dpu_error_t dpu_get_profile_description(const char *profile, dpu_description_t *description);

HPCSIM_DPU_API void dpu_lock_rank(struct dpu_rank_t *rank);
HPCSIM_DPU_API void dpu_unlock_rank(struct dpu_rank_t *rank);

#endif
