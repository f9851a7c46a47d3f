/** The immutable summaries that are kept of Kubernetes' own objects, each parsed on its own. */
@NullMarked
package io.nodekeel.kubernetes.internal.objects;

import org.jspecify.annotations.NullMarked;
