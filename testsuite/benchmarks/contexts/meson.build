executable('plan_contexts', 'plan_contexts.c', dependencies: analyses, build_by_default: false)
