/** The gang sources for Kubernetes' own Workload and PodGroup. */
@NullMarked
package io.nodekeel.kubernetes.internal.workload;

import org.jspecify.annotations.NullMarked;
