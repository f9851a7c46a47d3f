/** What the autoscaler keeps in ConfigMaps, and the operator's brake. */
@NullMarked
package io.nodekeel.kubernetes.internal.store;

import org.jspecify.annotations.NullMarked;
