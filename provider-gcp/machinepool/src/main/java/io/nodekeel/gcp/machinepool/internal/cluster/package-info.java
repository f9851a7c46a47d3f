/** The Kubernetes side: a pool's owners, and the nodes of its workload cluster. */
@NullMarked
package io.nodekeel.gcp.machinepool.internal.cluster;

import org.jspecify.annotations.NullMarked;
